package provenance

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/codedigest"
)

// Comparison holds a record against a workspace as it is now. Each entry is a line for people.
type Comparison struct {
	Changed, Same, NotChecked []string
}

// Compare checks the recorded commit, code and files against a workspace. What was brought along to verify it, such
// as the downloaded pack, is given by absolute paths, and is not taken for new code.
func Compare(ctx context.Context, workspace string, record sources.Provenance, brought []string) (Comparison, error) {
	dir, err := files.OpenWorkspace(workspace)
	if err != nil {
		return Comparison{}, err
	}
	defer dir.Close()
	var repository *checkout.Repository
	if root := checkout.Root(dir.Path); root != "" {
		repository, err = checkout.OpenRepository(ctx, root)
		if err != nil {
			return Comparison{}, err
		}
		defer repository.Close()
	}
	tree := checkout.Open(dir, repository)

	if err := tree.CommitError(); err != nil && record.Commit != "" {
		return Comparison{}, fmt.Errorf("cannot tell which commit this workspace is at: %w", err)
	}
	var c Comparison
	c.commit(record, tree.Commit())
	if record.Code == nil {
		c.NotChecked = append(c.NotChecked, "code that is not committed: the pack is too old to hold a digest of it")
	} else {
		code, err := codedigest.Read(ctx, dir)
		if err != nil {
			return Comparison{}, err
		}
		c.code(tree, code, record.Code, brought)
	}
	recorded := map[string]bool{}
	for _, file := range record.Files {
		recorded[redact.String(file.Path)] = true
		c.file(tree, file)
	}
	for _, name := range baselines(tree) {
		if !recorded[redact.String(name)] {
			c.file(tree, sources.HashedFile{Path: name, Role: sources.BaselineRole})
		}
	}
	return c, nil
}

func (c *Comparison) commit(record sources.Provenance, now string) {
	switch then := record.Commit; then {
	case "":
		c.NotChecked = append(c.NotChecked, "commit: "+cmp.Or(record.CommitUnread, "the pack was not made from one"))
	case now:
		c.Same = append(c.Same, "commit "+now)
	default:
		c.Changed = append(c.Changed, fmt.Sprintf("commit: the pack is of %s, and this workspace is at %s", then,
			cmp.Or(now, "no commit")))
	}
}

func (c *Comparison) file(tree *checkout.Tree, then sources.HashedFile) {
	say := func(list *[]string, what string) {
		*list = append(*list, fmt.Sprintf("%s (%s)%s", then.Path, then.Role, what))
	}
	fsys, name := locate(tree, then.Path)
	switch {
	case fsys == nil:
		say(&c.NotChecked, ": "+outside)
		return
	case strings.Contains(name, redact.Mask):
		say(&c.NotChecked, ": its name looks like a secret, so the pack does not hold it")
		return
	}
	switch now, err := hash(fsys, name); {
	case then.Unread != "" && err != nil:
		say(&c.NotChecked, ": "+then.Unread)
	case err != nil:
		say(&c.Changed, ": can no longer be read: "+err.Error())
	case then.Unread != "":
		say(&c.Changed, ": could not be read when the pack was made")
	case now == "" && then.SHA256 == "": // still absent
	case now == "" && then.Role == sources.RunRole:
		say(&c.NotChecked, ": the run is not here to check, as in any fresh clone")
	case now == "" && then.Role == sources.GovernanceRole && strings.HasPrefix(name, ".agentops/"):
		say(&c.NotChecked, ": it is not here to check") // a scan's output, which is seldom committed
	case now == "":
		say(&c.Changed, ": removed")
	case then.SHA256 == "":
		say(&c.Changed, ": added")
	case now == then.SHA256:
		say(&c.Same, "")
	case slices.Contains(otherLineEndings(fsys, name), then.SHA256):
		say(&c.Same, ", but for its line endings")
	default:
		say(&c.Changed, ": edited")
	}
}

// otherLineEndings hashes a file as Git would check it out on Linux and on Windows.
func otherLineEndings(fsys fs.FS, name string) []string {
	data, err := files.Read(fsys, name)
	if err != nil {
		return nil
	}
	lf := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	crlf := bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))
	return []string{fmt.Sprintf("%x", sha256.Sum256(lf)), fmt.Sprintf("%x", sha256.Sum256(crlf))}
}
