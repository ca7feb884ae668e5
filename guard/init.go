package guard

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
)

//go:embed starter templates
var embedded embed.FS

// Templates names the servers for which Init has a working policy.
func Templates() []string { return []string{"postgres", "redis", "nginx"} }

// Init creates the folders, and a commented policy or that of a template. It leaves alone what is already there.
func (g Guard) Init(template string) (*Outcome, error) {
	template = strings.Replace(strings.ToLower(template), "postgresql", "postgres", 1)
	if template != "" && !slices.Contains(Templates(), template) {
		return nil, fmt.Errorf("there is no template %q; the templates are %s", template, text.List(Templates()))
	}
	sources, main := []string{"starter/example.yaml"}, "example.yaml"
	if template != "" {
		sources, _ = fs.Glob(embedded, "templates/"+template+".*") // the pattern is sound
		main = template + ".yaml"
	}
	err := cmp.Or(
		g.makeFolders(),
		g.create(approval.SignersFile, "starter/signers"),
		g.create("control/.gitignore", "starter/gitignore"),
	)
	for _, source := range sources {
		err = cmp.Or(err, g.create(path.Join(policy.Folder, path.Base(source)), source))
	}
	if err != nil {
		return nil, err
	}
	advice := "Describe a target in %s, and list its approvers' keys in %s."
	if template != "" {
		advice = "Follow the steps at the top of %s, and list its approvers' keys in %s."
	}
	return new(Outcome).end(verdict.OK).say(advice,
		filepath.Join(g.Dir, policy.Folder, main), filepath.Join(g.Dir, approval.SignersFile)), nil
}

// create copies an embedded file into guard's folder, unless that has one of the name.
func (g Guard) create(name, source string) error {
	if files.Exists(os.DirFS(g.Dir), name) {
		return nil
	}
	data, readErr := embedded.ReadFile(source)
	folder, absErr := filepath.Abs(filepath.Join(g.Dir, policy.Folder))
	if err := cmp.Or(readErr, absErr); err != nil {
		return err
	}
	// A call runs wherever guard is started, so a policy names its script in full, in single quotes.
	quotable := strings.ReplaceAll(filepath.ToSlash(folder), "'", "''")
	content := strings.ReplaceAll(string(data), "POLICY_FOLDER", quotable)
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	return os.WriteFile(filepath.Join(g.Dir, name), []byte(content), mode)
}
