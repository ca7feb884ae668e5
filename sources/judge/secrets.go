package judge

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
)

// refuseSecrets is the error for a file that holds secrets by its name, by that of the file it links to, or by its
// text. A pull request chooses these paths, and redaction cannot know every value in such a file.
func refuseSecrets(dir *files.Dir, name, text string) error {
	target := name
	if resolved, err := filepath.EvalSymlinks(dir.Abs(name)); err == nil {
		target, _ = dir.Rel(resolved)
	}
	if redact.IsSecretFile(name) || redact.IsSecretFile(target) || redact.IsEnvText(text) {
		return fmt.Errorf("%s looks like an env or key file, which the judge is never shown", name)
	}
	return nil
}

// readText reads a file that the judge may be shown.
func readText(dir *files.Dir, name string) (string, error) {
	data, err := files.ReadText(dir.FS(), name)
	if err != nil {
		return "", err
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	if err := refuseSecrets(dir, name, text); err != nil {
		return "", err
	}
	return text, nil
}
