// Package sshsign makes and checks SSH signatures as ssh-keygen -Y does, and reads its allowed-signers files.
package sshsign

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// Key signs with an SSH key file.
type Key struct {
	Public ssh.PublicKey
	file   string
	signer ssh.Signer // nil if only ssh-keygen can use the key
}

// LoadKey opens a private key, or the public half of one that an SSH agent holds.
func LoadKey(file string) (*Key, error) {
	if strings.Contains(file, "PRIVATE KEY") { // any other error would print it
		return nil, errors.New("this is the key itself; save it to a file, and give the file's path")
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key: %w", err)
	}
	signer, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return &Key{Public: signer.PublicKey(), file: file, signer: signer}, nil
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return &Key{Public: locked.PublicKey, file: file}, nil
	}
	// The file of a hardware key tells nothing, but its public half lies beside it.
	if beside, err := os.ReadFile(file + ".pub"); err == nil {
		data = beside
	}
	public, _, _, _, err := ssh.ParseAuthorizedKey(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not an SSH key; make one with: ssh-keygen -t ed25519", file)
	}
	return &Key{Public: public, file: file}, nil
}

// Unattended reports whether the key signs with no passphrase, agent or touch.
func (k *Key) Unattended() bool { return k.signer != nil }

// Sign returns an armored signature, as ssh-keygen -Y sign makes them.
func (k *Key) Sign(message []byte, namespace string) (string, error) {
	if k.Unattended() {
		signature, err := sshsig.Sign(bytes.NewReader(message), k.signer, sshsig.HashSHA512, namespace)
		if err != nil {
			return "", fmt.Errorf("signing with %s: %w", k.file, err)
		}
		return string(sshsig.Armor(signature)), nil
	}
	keygen := exec.Command("ssh-keygen", "-q", "-Y", "sign", "-n", namespace, "-f", k.file)
	keygen.Stdin, keygen.Stderr = bytes.NewReader(message), os.Stderr
	armored, err := keygen.Output()
	if err != nil {
		return "", fmt.Errorf("ssh-keygen could not sign with %s: %w", k.file, err)
	}
	return string(armored), nil
}

// Signatory returns the key that made an armored signature over a message. Whether to trust it is another question.
func Signatory(message []byte, armored, namespace string) (ssh.PublicKey, error) {
	signature, err := sshsig.Unarmor([]byte(armored))
	if err == nil {
		err = sshsig.Verify(bytes.NewReader(message), signature, signature.PublicKey,
			signature.HashAlgorithm, namespace)
	}
	if err != nil {
		return nil, fmt.Errorf("the signature is bad: %w", err)
	}
	return signature.PublicKey, nil
}
