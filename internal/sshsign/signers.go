package sshsign

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/agentops/agentops/internal/wildcard"
	"github.com/agentops/agentops/internal/yamldoc"
)

// Signers is the lines of an OpenSSH allowed-signers file.
type Signers []signer

type signer struct {
	principals, namespaces string // pattern lists
	key                    ssh.PublicKey
}

// ParseSigners reads the text of a file.
func ParseSigners(file, text string) (Signers, error) {
	var signers Signers
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		entry, err := parseSigner(line)
		if err != nil {
			return nil, &yamldoc.Error{File: file, Line: i + 1, Problem: err.Error()}
		}
		signers = append(signers, entry)
	}
	return signers, nil
}

func parseSigner(line string) (signer, error) {
	principals := strings.Fields(line)[0]
	if end := strings.Index(line[1:], `"`); line[0] == '"' && end >= 0 {
		principals = line[:end+2]
	}
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line[len(principals):]))
	if err != nil {
		return signer{}, errors.New("expected a name and a public key, as in: lead@example.com ssh-ed25519 AAAA")
	}
	entry := signer{principals: strings.Trim(principals, `"`), namespaces: "*", key: key}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if !strings.EqualFold(name, "namespaces") {
			return signer{}, fmt.Errorf("agentops would not enforce the option %s; only namespaces is accepted", name)
		}
		entry.namespaces = strings.Trim(value, `"`)
	}
	return entry, nil
}

// inList matches an OpenSSH pattern list, in which ! excludes.
func inList(list, name string) bool {
	var allowed, excluded []string
	for pattern := range strings.SplitSeq(list, ",") {
		if rest, negated := strings.CutPrefix(pattern, "!"); negated {
			excluded = append(excluded, rest)
		} else {
			allowed = append(allowed, pattern)
		}
	}
	return wildcard.Compile(allowed)(name) && !wildcard.Compile(excluded)(name)
}

// For returns the lines that allow a namespace.
func (s Signers) For(namespace string) Signers {
	return slices.DeleteFunc(slices.Clone(s), func(e signer) bool { return !inList(e.namespaces, namespace) })
}

// With returns the lines that list a key.
func (s Signers) With(key ssh.PublicKey) Signers {
	wanted := key.Marshal()
	return slices.DeleteFunc(slices.Clone(s), func(e signer) bool { return !bytes.Equal(e.key.Marshal(), wanted) })
}

// Include reports whether any line is for a name.
func (s Signers) Include(name string) bool {
	return slices.ContainsFunc(s, func(e signer) bool { return inList(e.principals, name) })
}

// Names returns whom each line is for, as it is written there.
func (s Signers) Names() []string {
	var names []string
	for _, e := range s {
		names = append(names, e.principals)
	}
	return names
}
