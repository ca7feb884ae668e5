//go:build linux

package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const (
	doctor        = "doctor --severity-fail none --evidence-pack "
	resultsFolder = ".agentops/results"
)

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

// Another runner's files have no head that would spare Doctor the rest.
func BenchmarkPromptfooHistory(b *testing.B) {
	tenfold(b, "runs", 200, func(p project, runs int) {
		for age := range runs {
			p.storeRun(fmt.Sprintf("%s/run-%d.json", resultsFolder, age), promptfoo, age, 500)
		}
		p.time("doctor", doctor)
	})
}

func BenchmarkEvalHistory(b *testing.B) {
	tenfold(b, "runs", 200, func(p project, runs int) {
		const seeds = 5
		for seed := range seeds {
			p.run(binary, p.prepareEval(suite{cases: 500, metrics: 3, topics: 5, words: 50}, seed), nil)
		}
		stored, err := filepath.Glob(filepath.Join(p.root, resultsFolder, "*.json"))
		p.check(err)
		times := regexp.MustCompile(`ed_at": "[^"]+`)
		for age := seeds; age < runs; age++ { // the others are these again, at earlier times
			run, err := os.ReadFile(stored[age%seeds])
			p.check(err)
			when := time.Now().Add(-time.Duration(age) * time.Hour).Format(time.RFC3339)
			name := fmt.Sprintf("%s/run-%d.json", resultsFolder, age)
			p.text(name, times.ReplaceAllString(string(run), `ed_at": "`+when))
		}
		p.time("doctor", doctor)
		p.time("html", doctor+"--format html")
	})
}

func BenchmarkWideRuns(b *testing.B) {
	tenfold(b, "rows", 10_000, func(p project, rows int) {
		p.storeHistory(10, rows)
		p.time("doctor", doctor)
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

// The large repository tracks 100,000 files of 2 kB, 500 workflows and 300 spec folders. It has 20,000 more files in
// node_modules, and 10,000 commits since the specs last changed.
func BenchmarkRepository(b *testing.B) {
	tenfold(b, "files", 100_000, func(p project, files int) {
		p.storeHistory(10, 50)
		p.storeCode(files)
		for i := range files / 5 {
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
		p.time("doctor", "doctor")
		p.time("base-ref", "doctor --base-ref main")
		p.time("pack", doctor)
		p.time("verify", "evidence verify")
		p.timeEval()
	})
}

func (p project) storeCode(files int) {
	code := strings.Repeat("def answer(question):\n    return agent.ask(question)\n", 40)
	for i := range files {
		p.text(fmt.Sprintf("src/%d/%d/file%d.py", i/1000, i/20, i), fmt.Sprintln(code, "#", i))
	}
}

// commitAll commits the folder, and then edits one file many times.
func (p project) commitAll(edits int) {
	p.run("git", "init -q -b main", nil)
	p.run("git", "-c core.compression=0 -c core.bigFileThreshold=1 add -A", nil) // one pack, and no loose objects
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

// prepareEval returns a check whose eval only copies its results into place, so that the rest is Doctor's own work.
func (p project) prepareEval(s suite, seed int) (line string) {
	p.storeTable("out/scores.csv", csvTable, s, seed)
	p.script("out/eval", "mkdir -p "+resultsFolder+"\ncp out/scores.csv "+resultsFolder)
	return "doctor --severity-fail none --attempts 1 --eval out/eval"
}

func (p project) timeEval() {
	p.afresh(resultsFolder).time("eval", p.prepareEval(usualSuite, 0))
}
