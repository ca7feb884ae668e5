package codedigest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentops/agentops/internal/files"
)

// project is a folder whose workspace is bot/, or in a project without Git the folder itself.
type project struct {
	*testing.T
	root      string
	workspace *files.Dir
}

// contents maps paths to text. The text "gone" deletes a file.
type contents map[string]string

func newProject(t *testing.T, inGit bool) project {
	p := project{T: t, root: t.TempDir()}
	p.write(contents{
		".gitignore": "*.log\nbuild/\n", "bot/agent.js": "one\ntwo\n", "shared/tools.js": "tools", "lock.json": "1",
		"bot/.agentops/data/smoke.jsonl": "{}", "bot/.agentops/agent.yaml": "version: 1", "other/agentops.yaml": "",
	})
	folder := p.root
	if inGit {
		p.git("init", "-q")
		p.commit()
		folder = filepath.Join(p.root, "bot")
	}
	var err error
	p.workspace, err = files.OpenDir(folder)
	p.check(err)
	t.Cleanup(func() { p.workspace.Close() })
	return p
}

func (p project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) write(changes contents) {
	for name, text := range changes {
		path := filepath.Join(p.root, name)
		p.check(os.MkdirAll(filepath.Dir(path), 0o777))
		p.check(os.WriteFile(path, []byte(text), 0o666))
		if text == "gone" {
			p.check(os.Remove(path))
		}
	}
}

func (p project) git(args ...string) {
	identity := []string{"-C", p.root, "-c", "user.name=test", "-c", "user.email=test@example.com"}
	p.check(exec.Command("git", append(identity, args...)...).Run())
}

func (p project) commit() {
	p.git("add", "-A")
	p.git("commit", "-q", "--allow-empty", "-m", "change")
}

func (p project) read() *Code {
	code, err := Read(p.Context(), p.workspace)
	p.check(err)
	return code
}

func TestWhatCountsAsAChange(t *testing.T) {
	for _, test := range []struct {
		name          string
		byEval, later contents
		same          bool
	}{
		{"nothing", nil, nil, true},
		{"an edit", nil, contents{"bot/agent.js": "one\nTWO\n"}, false},
		{"an edit outside the workspace", nil, contents{"shared/tools.js": "other"}, false},
		{"a new file", nil, contents{"bot/new.js": "x"}, false},
		{"a rename", nil, contents{"lock.json": "gone", "lock2.json": "1"}, false},
		{"a dataset", nil, contents{"bot/.agentops/data/smoke.jsonl": "[]"}, false},
		{"line endings", nil, contents{"bot/agent.js": "one\r\ntwo\r\n"}, true},
		{"a lone carriage return", nil, contents{"bot/agent.js": "one\ntwo\r\r\n"}, false},
		{"ignored files", nil, contents{"a.log": "x", "bot/build/a.js": "x"}, true},
		{"Doctor's state", nil, contents{"bot/.agentops/agent.yaml": "", "other/.agentops/baseline/a.json": "x"}, true},
		{"the eval's output", contents{"out.json": "1"}, contents{"out.json": "2"}, true},
		{"its new folder", contents{"out/a/1": "1"}, contents{"out/a/1": "gone", "out/b": "2"}, true},
		{"a file that it rewrote", contents{"lock.json": "2"}, nil, true},
		{"which is then restored", contents{"lock.json": "2"}, contents{"lock.json": "1"}, true},
		{"or edited again", contents{"lock.json": "2"}, contents{"lock.json": "3"}, false},
		{"a file that it deleted", contents{"lock.json": "gone"}, nil, true},
	} {
		for _, inGit := range []bool{true, false} {
			p := newProject(t, inGit)
			before := p.read()
			p.write(test.byEval)
			stamp := before.StampUntil(p.read())
			p.write(test.later)
			if p.read().Matches(stamp) != test.same {
				t.Errorf("%s (in Git: %v): want the same to be %v", test.name, inGit, test.same)
			}
			if !inGit {
				continue
			}
			p.commit()
			if p.read().Matches(stamp) != test.same {
				t.Errorf("%s: committing it changed the answer", test.name)
			}
		}
	}
}

func TestLaterOutputsAreNoCode(t *testing.T) {
	p := newProject(t, true)
	stamp := p.read().Stamp()
	NoteReports(p.workspace, []string{"../doctor.sarif", "/elsewhere/report.md"})
	p.write(contents{"doctor.sarif": "{}"})

	other, err := files.OpenDir(filepath.Join(p.root, "other"))
	p.check(err)
	defer other.Close()
	before := p.read()
	p.write(contents{"other/out/scores.csv": "1"})
	NoteEvalOutputs(other, before.StampUntil(p.read()))
	if !p.read().Matches(stamp) {
		t.Error("a report, or another workspace's eval, changed the code")
	}
	p.commit()
	if p.read().Matches(stamp) {
		t.Error("a file that was added to Git is still left out")
	}
}

func TestACommitCannotTakeCodeOutOfTheDigest(t *testing.T) {
	p := newProject(t, true)
	p.write(contents{"bot/" + notesFile: "doctor bot/agent.js\n"})
	p.commit()
	stamp := p.read().Stamp()
	p.write(contents{"bot/agent.js": "other"})
	if p.read().Matches(stamp) {
		t.Error("the edit went unseen")
	}
}

func TestAStampHoldsWhereItsReportsAreCopiedTo(t *testing.T) {
	p := newProject(t, true)
	code := p.read()
	stamp := code.Stamp()
	stamp.Written = code.WithReports(stamp.Written, []string{"doctor.json", "agent.js"})
	p.write(contents{"bot/doctor.json": "{}"})
	if !p.read().Matches(stamp) {
		t.Error("the report is taken for code")
	}
}

func TestARepositoryInsideIsCodeToo(t *testing.T) {
	p := newProject(t, true)
	p.write(contents{"vendor/lib/a.js": "1"})
	inner := project{T: t, root: filepath.Join(p.root, "vendor/lib")}
	inner.git("init", "-q")
	inner.commit()
	stamp := p.read().Stamp()
	p.commit()
	if !p.read().Matches(stamp) {
		t.Error("making it a submodule changed the code")
	}
	p.write(contents{"vendor/lib/a.js": "2"})
	if p.read().Matches(stamp) {
		t.Error("its edit went unseen")
	}
}

func TestLineEndingsAcrossBuffers(t *testing.T) {
	p := newProject(t, false)
	long := strings.Repeat("x", 64<<10-1)
	p.write(contents{"big": long + "\n" + long + long + "\n"})
	stamp := p.read().Stamp()
	p.write(contents{"big": long + "\r\n" + long + long + "\r\n"})
	if !p.read().Matches(stamp) {
		t.Error("line endings count")
	}
}

// Stored runs and evidence packs hold digests, so this one must never change.
func TestTheDigestIsStable(t *testing.T) {
	const want = "a9ea57168708c9e0a9dac7b6cf6e5f67fa20742fbab1ce9e34ff191b905228d6"
	for _, inGit := range []bool{true, false} {
		if got := newProject(t, inGit).read().Stamp().CodeDigest; got != want {
			t.Errorf("got %s", got)
		}
	}
}
