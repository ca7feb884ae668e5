package checkout

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/agentops/agentops/internal/files"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func git(t *testing.T, dir, date string, args ...string) {
	t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	cmd := exec.Command("git", append(identity, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_COMMITTER_DATE="+date+"T00:00:00Z")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
}

func commit(t *testing.T, root, date string, contents map[string]string) {
	t.Helper()
	dir := must(files.OpenDir(root))
	defer dir.Close()
	for name, content := range contents {
		if err := dir.Write(name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	git(t, root, date, "init", "-q", "-b", "main")
	git(t, root, date, "add", "-A")
	git(t, root, date, "commit", "-q", "-m", "change")
}

func open(t *testing.T, path string) *Tree {
	dir := must(files.OpenDir(path))
	repository := must(OpenRepository(t.Context(), Root(dir.Path)))
	t.Cleanup(func() { dir.Close(); repository.Close() })
	return Open(dir, repository)
}

func TestARevisionStandsInForTheDisk(t *testing.T) {
	root := t.TempDir()
	large := strings.Repeat("x", 2<<20)
	inside, outside := filepath.Join(root, "inside"), filepath.Join(root, "outside")
	if err := errors.Join(os.Symlink("bot/a b", inside), os.Symlink("..", outside)); err != nil {
		t.Skip("no links here:", err)
	}
	commit(t, root, "2026-01-01", map[string]string{
		"bot/a b/é.txt": "old", "large": large, "bot/a b.txt": "", "bot/node_modules/x": "", "top": "top",
	})
	commit(t, root, "2026-02-01", map[string]string{"bot/a b/é.txt": "new", "bot/added": ""})
	now := open(t, filepath.Join(root, "bot"))
	then := must(now.At(t.Context(), "main~1", filepath.Join(root, "bot")))

	for name, want := range map[string]string{
		"large": large, "bot/a b/é.txt": "old", "inside/é.txt": "old", "top": "top",
	} {
		if got, err := files.Read(then.Repo, name); string(got) != want {
			t.Errorf("%s has %.20q, %v", name, got, err)
		}
	}
	var got []string
	err := then.Walk(func(name string) { got = append(got, name) })
	if err != nil || !slices.Equal(got, []string{"a b/é.txt", "a b.txt"}) {
		t.Errorf("the files are %q", got)
	}
	if err := fstest.TestFS(then.FS, "a b/é.txt", "node_modules/x"); err != nil {
		t.Error(err)
	}
	if _, err := fs.Stat(then.FS, "added"); !files.Absent(err) {
		t.Errorf("a later file gives %v", err)
	}
	if _, err := fs.Stat(then.Repo, "outside/x"); err == nil || files.Absent(err) {
		t.Errorf("a link that leads out gives %v", err)
	}
	if now.Prefix != "bot" || now.FromRepo("top") != "../top" ||
		len(now.Commit()) < 40 || now.Commit() == then.Commit() {
		t.Errorf("prefix %q, commits %q and %q", now.Prefix, now.Commit(), then.Commit())
	}
	for ref, want := range map[string]string{
		"origin/next": "'git fetch origin next:", "--output=x": "no such revision",
		"main~9": "'git fetch origin'", "0123abcd": "'git fetch origin'",
	} {
		if _, err := now.At(t.Context(), ref, root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", ref, err)
		}
	}
}

func TestLastChanged(t *testing.T) {
	root, clone := t.TempDir(), t.TempDir()
	commit(t, root, "2026-01-01", map[string]string{"bot/old": "1", "bot/edited é": "1", ".gitignore": "ignored"})
	commit(t, root, "2026-02-01", map[string]string{"bot/edited é": "2", "bot/ignored": ""})
	bot := open(t, filepath.Join(root, "bot"))
	changes := must(bot.LastChanged(t.Context(), []string{"old", "edited é", "ignored"}))
	for name, want := range map[string]string{"old": "2026-01-01", "edited é": "2026-02-01"} {
		if got := changes[name]; !got.Committed || got.Time.Format(time.DateOnly) != want {
			t.Errorf("%s changed %+v, want %s", name, got, want)
		}
	}
	if got := changes["ignored"]; got.Committed || time.Since(got.Time) > time.Hour {
		t.Errorf("an untracked file changed %+v", got)
	}

	if err := os.WriteFile(filepath.Join(root, "bot", "old"), []byte("overwritten"), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := must(open(t, root).LastChanged(t.Context(), []string{"bot/old"}))["bot/old"]; got.Committed {
		t.Errorf("an edited file changed %+v", got)
	}

	git(t, clone, "2026-03-01", "clone", "-q", "--depth=1", "file://"+filepath.ToSlash(root), ".")
	if _, err := open(t, clone).LastChanged(t.Context(), []string{"bot/old"}); !errors.Is(err, errShallow) {
		t.Errorf("a shallow clone gives %v", err)
	}
}
