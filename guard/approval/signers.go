package approval

import (
	"io/fs"

	"golang.org/x/crypto/ssh"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/sshsign"
)

// SignersFile lists the keys that guard trusts, inside guard's own folder.
const SignersFile = "control/signers"

// Signers is a file of OpenSSH allowed-signers lines.
type Signers struct {
	text    string
	entries sshsign.Signers
}

// LoadSigners reads the file. Without one, no key is trusted.
func LoadSigners(fsys fs.FS, file string) (Signers, error) {
	data, err := files.ReadText(fsys, file)
	if err != nil && !files.Absent(err) {
		return Signers{}, err
	}
	entries, err := sshsign.ParseSigners(file, string(data))
	if err != nil {
		return Signers{}, err
	}
	return Signers{text: string(data), entries: entries}, nil
}

// Equal reports whether two readings of the file are the same.
func (s Signers) Equal(other Signers) bool { return s.text == other.text }

// HasKey reports whether a person has a key for approvals.
func (s Signers) HasKey(name string) bool { return s.entries.For(Namespace).Include(name) }

// Owns reports whether a person may sign approvals with a key.
func (s Signers) Owns(name string, key ssh.PublicKey) bool {
	return s.entries.With(key).For(Namespace).Include(name)
}

// SignsReceipts reports whether a key may sign receipts.
func (s Signers) SignsReceipts(key ssh.PublicKey) bool {
	return len(s.entries.With(key).For(ReceiptNamespace)) > 0
}
