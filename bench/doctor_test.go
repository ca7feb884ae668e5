//go:build linux

package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const doctor = "doctor --severity-fail none --evidence-pack "

func BenchmarkUsualProject(b *testing.B) {
	p := newProject(b, b.TempDir())
	p.storeHistory(10, 50)
	p.run(binary, "workflow generate", nil)
	p.time("version", "--version")
	p.time("explain", "doctor explain")
	p.time("doctor", doctor)
	for _, format := range []string{"json", "sarif", "junit", "github", "comment", "html"} {
		p.time(format, doctor+"--format "+format)
	}
	p.time("compare", "compare run-1 run-0")
	p.time("verify", "evidence verify")
}

func BenchmarkLongHistory(b *testing.B) {
	tenfold(b, "runs", 2000, func(p project, runs int) {
		p.storeHistory(runs, 100)
		p.time("doctor", doctor)
	})
}

func BenchmarkWideRuns(b *testing.B) {
	tenfold(b, "rows", 10_000, func(p project, rows int) {
		p.storeHistory(10, rows)
		p.time("doctor", doctor)
		p.time("html", doctor+"--format html")
		p.time("compare", "compare run-1 run-0")
	})
}

func BenchmarkHugeRun(b *testing.B) {
	tenfold(b, "rows", 100_000, func(p project, rows int) {
		p.storeHistory(1, rows)
		p.time("doctor", doctor)
		p.time("verify", "evidence verify")
		p.time("accept", "baseline accept")
		for _, l := range otherRunners {
			p.storeRun("other.json", l, 0, rows)
			p.time(l.runner, doctor+"--results other.json")
		}
	})
}

func BenchmarkHistoryFile(b *testing.B) {
	tenfold(b, "lines", 100_000, func(p project, lines int) {
		const name = ".agentops/agent/history.jsonl"
		p.storeHistory(10, 50)
		p.run(binary, doctor, nil)
		line, err := os.ReadFile(filepath.Join(p.root, name))
		p.check(err)
		p.write(name, func(w io.Writer) {
			for range lines {
				fmt.Fprintf(w, "%s", line)
			}
		})
		p.time("doctor", doctor)
		p.time("html", doctor+"--format html")
	})
}

func BenchmarkWorkspaces(b *testing.B) {
	tenfold(b, "workspaces", 200, func(p project, workspaces int) {
		for i := range workspaces {
			newProject(p.b, filepath.Join(p.root, "agents", fmt.Sprint(i))).storeHistory(3, 20)
		}
		p.commitAll(1)
		p.time("doctor", doctor+"--recursive -w agents")
		p.time("base-ref", doctor+"--recursive -w agents --base-ref main")
	})
}

// The large repository has 100,000 files, half of them in node_modules, with 500 workflows, 300 spec folders and
// 10,000 commits since the specs last changed.
func BenchmarkRepository(b *testing.B) {
	tenfold(b, "files", 100_000, func(p project, files int) {
		p.storeHistory(10, 50)
		for i := range files / 2 {
			p.text(fmt.Sprintf("src/%d/%d/file%d.py", i/1000, i/20, i), "")
			p.text(fmt.Sprintf("node_modules/%d/file%d.js", i/20, i), "")
		}
		for i := range files / 200 {
			p.text(fmt.Sprintf(".github/workflows/w%d.yml", i),
				"on: [pull_request]\njobs:\n  gate:\n    runs-on: ubuntu-latest\n    steps:\n"+
					strings.Repeat("      - run: make lint test | tee log.txt\n", 20)+
					"      - uses: actions/checkout@v4\n      - run: agentops doctor\n")
		}
		for i := range files * 3 / 1000 {
			p.text(fmt.Sprintf("specs/%03d-feature/spec.md", i),
				"# Feature\n\n"+strings.Repeat("The agent answers from `data.jsonl`.\n\n", 50))
			p.text(fmt.Sprintf("specs/%03d-feature/tasks.md", i),
				fmt.Sprintf("- [x] Add `%d/file%d.py`\n- [x] Add `gone/%[2]d.py`\n- [ ] Ship\n", i/20, i))
		}
		p.commitAll(files / 10)
		p.time("doctor", doctor)
		p.time("base-ref", doctor+"--base-ref main")
		p.time("sarif", doctor+"--format sarif")
		p.time("html", doctor+"--format html")
		p.time("recursive", doctor+"--recursive")
	})
}

// commitAll commits the folder, and then edits one file many times.
func (p project) commitAll(edits int) {
	p.run("git", "init -q -b main", nil)
	p.run("git", "add -A", nil)
	p.run("git", "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -q -m start", nil)
	var stream strings.Builder
	for i := range edits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter bench <bench@example.com> now\ndata 4\nedit\n")
		if i == 0 {
			stream.WriteString("from refs/heads/main^0\n")
		}
		fmt.Fprintf(&stream, "M 100644 inline notes.txt\ndata 8\n%08d\n", i)
	}
	p.run("git", "fast-import --quiet --date-format=now", strings.NewReader(stream.String()))
	p.run("git", "reset -q --hard", nil)
}
