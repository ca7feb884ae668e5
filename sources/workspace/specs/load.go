package specs

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources"
)

// candidate is a place where a spec may be. Its text is not kept, since a repository may have hundreds of long ones.
type candidate struct {
	spec sources.Spec
	hash [sha256.Size]byte
	err  error
}

func load(request Request, into *sources.Specs) {
	fsys := request.Tree.FS
	candidates := findCandidates(request, into)
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range candidates {
		readers.Go(func() error {
			c.err = c.read(fsys, request.Agent.Value.Name)
			return nil
		})
	}
	_ = readers.Wait() // each keeps its own error

	seen := map[[sha256.Size]byte]bool{}
	for _, c := range candidates {
		switch {
		case files.Absent(c.err):
		case c.err != nil && isFolder(fsys, c.spec.File):
			into.Hints = append(into.Hints, c.spec.File)
		case c.err != nil:
			into.Unread = cmp.Or(into.Unread, c.err.Error())
		case c.spec.Format == specKit || !seen[c.hash]:
			into.Documents, seen[c.hash] = append(into.Documents, c.spec), true
		}
	}
}

func (c *candidate) read(fsys fs.FS, agentName string) error {
	data, err := files.ReadText(fsys, c.spec.File)
	if err != nil {
		return err
	}
	if c.spec.Format == agentsMD { // CLAUDE.md is often a link to AGENTS.md, or a copy
		c.hash = sha256.Sum256(data)
	}
	// Markdown also ends a line at a lone CR, which goldmark does not.
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return extract(&c.spec, string(data), agentName)
}

func isFolder(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)
	return err == nil && info.IsDir()
}

func findCandidates(request Request, into *sources.Specs) []*candidate {
	var candidates []*candidate
	add := func(format, folder string, names ...string) {
		for _, name := range names {
			spec := sources.Spec{Format: format, File: path.Join(folder, name)}
			candidates = append(candidates, &candidate{spec: spec})
		}
	}
	wanted := func(format string) bool {
		return len(request.Detectors) == 0 || slices.Contains(request.Detectors, format)
	}
	if wanted(specKit) {
		folders, err := featureFolders(request.Tree.FS)
		if err != nil {
			into.Unread = err.Error()
		}
		if files.Exists(request.Tree.FS, ".specify") {
			into.Hints, folders = append(into.Hints, ".specify"), append([]string{".specify"}, folders...)
		}
		for _, folder := range folders {
			add(specKit, folder, "spec.md", "plan.md", "tasks.md")
		}
	}
	if wanted(agentsMD) {
		add(agentsMD, ".", "AGENTS.md", ".github/copilot-instructions.md", ".github/instructions.md", "CLAUDE.md")
	}
	return candidates
}

func featureFolders(fsys fs.FS) ([]string, error) {
	var folders []string
	for _, parent := range []string{"specs", ".specify/specs"} {
		entries, err := fs.ReadDir(fsys, parent)
		if err != nil && !files.Absent(err) {
			return folders, err
		}
		for _, entry := range entries {
			// "007-email-templates" is a feature.
			name := strings.ToLower(strings.Trim(entry.Name(), "._-0"))
			if !entry.Type().IsRegular() && name != "template" && name != "templates" {
				folders = append(folders, path.Join(parent, entry.Name()))
			}
		}
	}
	return folders, nil
}
