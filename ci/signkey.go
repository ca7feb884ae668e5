package ci

import (
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/crypto/ssh"
)

const keyVariable = "AGENTOPS_SIGN_KEY"

// WriteSigningKey turns the secret, if it is set, into a file. The next step takes that away before it runs the eval.
func (j *Job) WriteSigningKey() error {
	secret := strings.TrimSpace(j.getenv(keyVariable))
	if secret == "" || secret == "$("+keyVariable+")" { // how Azure Pipelines passes a variable that is not defined
		return nil
	}
	// A field of one line, as Azure Pipelines has for secrets, turns the key's line breaks into spaces.
	parts := regexp.MustCompile(`(?s)^(-----BEGIN [A-Z ]+-----)(.*)(-----END [A-Z ]+-----)$`).FindStringSubmatch(secret)
	var block *pem.Block
	if parts != nil {
		block, _ = pem.Decode([]byte(parts[1] + "\n" + strings.Join(strings.Fields(parts[2]), "\n") + "\n" + parts[3]))
	}
	if block == nil {
		return errors.New(keyVariable +
			" must hold the whole of a private SSH key, from its BEGIN line to its END line")
	}
	key := pem.EncodeToMemory(block)
	if _, err := ssh.ParsePrivateKey(key); err != nil {
		return fmt.Errorf("%s must be an SSH key with no passphrase: %w", keyVariable, err)
	}
	return os.WriteFile(filepath.Join(j.temp, "sign-key"), key, 0o600)
}
