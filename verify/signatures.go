package verify

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/crypto/ssh"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/sshsign"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/reporters/evidence"
)

// readSigners takes a pipe too, as in --signers <(echo "$SIGNERS").
func readSigners(name string) (sshsign.Signers, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(files.Text(io.LimitReader(file, files.MaxWhole)))
	if err != nil {
		return nil, err
	}
	signers, err := sshsign.ParseSigners(name, string(data))
	if err == nil && len(signers) == 0 {
		err = fmt.Errorf("%s lists no key; add a line such as: ci@example.com ssh-ed25519 AAAA", name)
	}
	return signers, err
}

// checkSignatures demands that both files are signed by a listed key.
func (o *Outcome) checkSignatures(signersFile string) error {
	_, signed := o.pack.files[evidence.JSONFile+evidence.SignatureSuffix]
	switch {
	case signersFile == "" && signed:
		o.NotChecked = append(o.NotChecked, "who made the pack: pass --signers FILE to check its signatures")
		return nil
	case signersFile == "":
		o.NotChecked = append(o.NotChecked, "who made the pack: it is not signed; see --sign-key and --signers")
		return nil
	}
	signers, err := readSigners(signersFile)
	if err != nil {
		return fmt.Errorf("--signers: %w", err)
	}
	for _, name := range []string{evidence.JSONFile, evidence.MarkdownFile} {
		who, err := o.pack.signer(name, signers)
		if err != nil {
			o.untrusted = append(o.untrusted, fmt.Sprintf("%s: %v", name, err))
		} else {
			o.signed = append(o.signed, fmt.Sprintf("%s, by %s", name, who))
		}
	}
	return nil
}

// signer names who signed a file, or says why nobody on the list did.
func (p *storedPack) signer(name string, signers sshsign.Signers) (string, error) {
	data, found := p.files[name]
	signature, signed := p.files[name+evidence.SignatureSuffix]
	switch {
	case !found:
		return "", errors.New("it is missing")
	case !signed:
		return "", fmt.Errorf("it is not signed: there is no %s%s", name, evidence.SignatureSuffix)
	}
	key, err := sshsign.Signatory(data, string(signature), evidence.Namespace)
	if err != nil {
		return "", fmt.Errorf("it is not what was signed, or was not signed as %s", evidence.Namespace)
	}
	fingerprint, listed := ssh.FingerprintSHA256(key), signers.With(key)
	names := listed.For(evidence.Namespace).Names()
	switch {
	case len(listed) == 0:
		return "", fmt.Errorf("it was signed with %s, which --signers does not list", fingerprint)
	case len(names) == 0:
		return "", fmt.Errorf("it was signed with %s, whose namespaces lack %s", fingerprint, evidence.Namespace)
	}
	return fmt.Sprintf("%s (%s)", text.List(names), fingerprint), nil
}
