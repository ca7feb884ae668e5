//go:build linux

package bench

import (
	"testing"
)

const (
	baselineFolder = ".agentops/baseline"
	baselineFile   = baselineFolder + "/results.json"
	noThresholds   = "version: 1\nagent: support:3\n"
	everyFormat    = "--format json=out/report.json --format sarif=out/report.sarif --format junit=out/report.xml " +
		"--format github=out/annotations.txt --format comment=out/comment.md"
)

// A table of 50 cases and its baseline of five runs, in a Git repository of 200 files.
func BenchmarkUsualGate(b *testing.B) {
	p := newProject(b, b.TempDir())
	p.text("agentops.yaml", noThresholds)
	p.storeCode(200)
	accept := "baseline accept " + p.storeAttempts("sound", usualSuite, 5, 10)
	p.afresh(baselineFolder).time("accept", accept)
	p.run(binary, accept, nil)
	p.commitAll(1)
	p.timeEval()
	p.storeTable(resultsFolder+"/new.csv", csvTable, usualSuite, 0)
	p.time("doctor", "doctor")
	p.time("base-ref", "doctor --base-ref main")
	p.time("pack", doctor)
	p.time("verify", "evidence verify")
	p.timeCockpit(usualSuite.cases)
}

// A baseline of five runs, and a run in which one case in twenty broke.
func BenchmarkBaseline(b *testing.B) {
	tenfold(b, "cases", 100_000, func(p project, cases int) {
		p.text("agentops.yaml", noThresholds)
		s := suite{cases: cases, metrics: 3, topics: 20, words: 50}
		accept := "baseline accept " + p.storeAttempts("sound", s, 5, 10)
		p.afresh(baselineFolder).time("answers", accept+" --answers")
		p.afresh(baselineFolder).time("accept", accept)
		p.run(binary, accept, nil)
		p.commitAll(1)
		p.storeTable(resultsFolder+"/new.csv", csvTable, s, 0)
		p.time("passing", "doctor")

		s.brokenEvery = 20
		p.storeTable(resultsFolder+"/new.csv", csvTable, s, 0)
		p.blocked().time("broken", "doctor")
		p.blocked().time("formats", "doctor --evidence-pack "+everyFormat)
		p.blocked().time("html", "doctor --format html")
		p.blocked().time("base-ref", "doctor --base-ref main")
		p.time("compare", "compare "+baselineFile+" new.csv")
		p.timeCockpit(cases)
	})
}

// 50 slices and 20 metrics, with a baseline of five runs and three attempts.
func BenchmarkSlices(b *testing.B) {
	tenfold(b, "cases", 10_000, func(p project, cases int) {
		p.text("agentops.yaml", noThresholds)
		s := suite{cases: cases, metrics: 20, topics: 50, words: 50}
		p.run(binary, "baseline accept "+p.storeAttempts("sound", s, 5, 10), nil)
		p.storeAttempts("passing", s, 3, 0)
		p.afresh(resultsFolder).time("passing", "doctor --pool --results out/passing")
		s.brokenEvery = 20
		p.storeAttempts("broken", s, 3, 0)
		p.afresh(resultsFolder).blocked().time("broken", "doctor --pool --results out/broken")
	})
}

func BenchmarkCSV(b *testing.B)       { benchmarkTable(b, csvTable, 1_000_000) }
func BenchmarkJSONLines(b *testing.B) { benchmarkTable(b, jsonlTable, 1_000_000) }
func BenchmarkJSONArray(b *testing.B) { benchmarkTable(b, jsonTable, 1_000_000) }
func BenchmarkJUnit(b *testing.B)     { benchmarkTable(b, junitTable, 100_000) }

// benchmarkTable checks a run of short rows, alone and against a baseline of one such run.
func benchmarkTable(b *testing.B, t table, most int) {
	tenfold(b, "rows", most, func(p project, rows int) {
		p.text("agentops.yaml", noThresholds)
		s, name := suite{cases: rows, metrics: 2, topics: 20}, resultsFolder+"/scores"+t.extension
		p.storeTable(name, t, s, 1)
		p.time("alone", "doctor")
		p.run(binary, "baseline accept", nil)
		p.storeTable(name, t, s, 0)
		p.time("baseline", "doctor")
	})
}
