package approval

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/agentops/agentops/guard/internal/wildcard"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/yamldoc"
)

// SignersFile lists the keys that guard trusts, inside guard's own folder.
const SignersFile = "control/signers"

// Signers is a file of OpenSSH allowed-signers lines.
type Signers struct {
	text    string
	entries []signer
}

type signer struct {
	principals, namespaces string // pattern lists
	key                    ssh.PublicKey
}

// LoadSigners reads the file. Without one, no key is trusted.
func LoadSigners(fsys fs.FS, file string) (Signers, error) {
	data, err := files.ReadText(fsys, file)
	if err != nil && !files.Absent(err) {
		return Signers{}, err
	}
	signers := Signers{text: string(data)}
	for i, line := range strings.Split(signers.text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		entry, err := parseSigner(line)
		if err != nil {
			return Signers{}, &yamldoc.Error{File: file, Line: i + 1, Problem: err.Error()}
		}
		signers.entries = append(signers.entries, entry)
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
			return signer{}, fmt.Errorf("guard would not enforce the option %s; only namespaces is accepted", name)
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

// Equal reports whether two readings of the file are the same.
func (s Signers) Equal(other Signers) bool { return s.text == other.text }

// HasKey reports whether a person has a key for approvals.
func (s Signers) HasKey(name string) bool {
	return slices.ContainsFunc(s.entries, func(e signer) bool { return e.approvesAs(name) })
}

// Owns reports whether a person may sign approvals with a key.
func (s Signers) Owns(name string, key ssh.PublicKey) bool {
	return slices.ContainsFunc(s.entries, func(e signer) bool { return e.has(key) && e.approvesAs(name) })
}

// SignsReceipts reports whether a key may sign receipts.
func (s Signers) SignsReceipts(key ssh.PublicKey) bool {
	return slices.ContainsFunc(s.entries, func(e signer) bool { return e.has(key) && inList(e.namespaces, ReceiptNamespace) })
}

func (e signer) has(key ssh.PublicKey) bool { return bytes.Equal(e.key.Marshal(), key.Marshal()) }

func (e signer) approvesAs(name string) bool {
	return inList(e.namespaces, Namespace) && inList(e.principals, name)
}

// Signatory returns the key that made an armored signature over a message. Whether to trust it is another question.
func Signatory(message []byte, armored, namespace string) (ssh.PublicKey, error) {
	signature, err := sshsig.Unarmor([]byte(armored))
	if err == nil {
		err = sshsig.Verify(bytes.NewReader(message), signature, signature.PublicKey, signature.HashAlgorithm, namespace)
	}
	if err != nil {
		return nil, fmt.Errorf("the signature is bad: %w", err)
	}
	return signature.PublicKey, nil
}
