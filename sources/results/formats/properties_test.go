package formats

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/results/columns"
)

func TestACutShortFileIsNeverARun(t *testing.T) {
	for name, content := range fixtures(t) {
		for length := range len(strings.TrimRight(content, "\r\n")) {
			if _, err := parse(content[:length]); err == nil {
				t.Fatalf("%s cut to %d bytes was read", name, length)
			}
		}
	}
}

func TestTheOrderOfRowsNeverMatters(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, shape := range []struct{ file, row string }{
		{`{"dataset_path": "d", "rows": [%s]}`, `{"input": "Q%d", "metrics": [{"name": "m", "value": %v}], "ok": %v}`},
		{`{"rows": [%s]}`, `{"inputs.query": "Q%d", "outputs.a.m": %v, "outputs.a.xpia_label": %v}`},
		{`{"results": {"results": [%s]}}`, `{"vars": {"q": "Q%d"}, "score": %v, "success": %v}`},
		{
			`{"testCases": [%s]}`,
			`{"input": "Q%d", "metricsData": [{"name": "m", "score": %v, "threshold": 2, "success": %v}]}`,
		},
		{
			`{"eval": {"task": "t"}, "results": {"scores": [{"name": "m", "metrics": {"mean": {}}}]}, "samples": [%s]}`,
			`{"input": "Q%d", "scores": {"m": {"value": %v}}, "error": %v}`,
		},
	} {
		rows := make([]string, 30)
		for i := range rows {
			rows[i] = fmt.Sprintf(shape.row, i, []float64{1, 3, 5, nan}[random.IntN(4)], random.IntN(3) == 0)
		}
		want := parseOne(t, fmt.Sprintf(shape.file, strings.Join(rows, ",")))
		for range 10 {
			random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			got := parseOne(t, fmt.Sprintf(shape.file, strings.Join(rows, ",")))
			same(t, []any{want.Metrics, want.Verdict, want.LowerIsBetter, byInput(want)},
				[]any{got.Metrics, got.Verdict, got.LowerIsBetter, byInput(got)})
		}
	}
}

func byInput(run *evals.Run) map[string]float64 {
	cells := map[string]float64{}
	for name, column := range summarise(run).Scores {
		for i, value := range column {
			cells[fmt.Sprint(run.Rows.Input[i], name, run.Rows.Errored[i])] = value
		}
	}
	return cells
}

func TestABaselineReadsBackAsItsRun(t *testing.T) {
	for name, content := range fixtures(t) {
		runs, err := parse(content)
		must(t, err)
		for _, run := range runs {
			run.Time = now
			data, err := encodeBaseline(run)
			must(t, err)
			if strings.Contains(string(data), "private") || strings.Contains(string(data), "Zq81") {
				t.Errorf("%s: a response or a secret was written:\n%s", name, data)
			}
			back := []*evals.Run{parseOne(t, string(data))}
			PairMasked(back, []*evals.Run{run})
			kept := func(r *evals.Run) []any {
				return []any{
					evals.Key(r), r.Time, r.Runner, r.Verdict, r.Metrics, r.LowerIsBetter,
					r.Rows.Input, r.Rows.Latency, byInput(r),
				}
			}
			same(t, kept(run), kept(back[0]))
		}
	}
}

// FuzzRead checks, for every reader, that a file is either refused or gives runs that the rules can rely on.
func FuzzRead(f *testing.F) {
	for _, content := range fixtures(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		runs, err := parse(content)
		if err != nil {
			return
		}
		for _, run := range runs {
			checkColumns(t, run)
			if len(run.Rows.Index) > 1000 {
				continue
			}
			run.Time = now
			data, err := encodeBaseline(run)
			must(t, err)
			back := parseOne(t, string(data))
			PairMasked([]*evals.Run{back}, []*evals.Run{run})
			inputs := func(r *evals.Run) []uint64 { return slices.Sorted(slices.Values(r.Rows.Input)) }
			if !slices.Equal(inputs(back), inputs(run)) {
				t.Fatalf("its baseline does not pair with it:\n%s", data)
			}
		}
	})
}

func encodeBaseline(run *evals.Run) ([]byte, error) {
	var file bytes.Buffer
	err := WriteBaseline(&file, run)
	return file.Bytes(), err
}

// FuzzOtherOutputs checks the columns of Doctor's own files, and of the runners' outputs that are no JSON object.
func FuzzOtherOutputs(f *testing.F) {
	names := []string{"a.json", "a.jsonl", "a.csv", "a.yaml"}
	const line = `{"promptIdx": 0, "testIdx": 0, "vars": {"q": "Where?"}, "success": true, "testCase": {}, "score": 1}`
	f.Add(uint8(0), fixture(f, "baseline-v2"))
	f.Add(uint8(0), fixture(f, "stored-run-v2"))
	f.Add(uint8(1), line+"\n"+line)
	f.Add(uint8(2), "q,[bot] Say,Status,Score,Named Scores,Grader Reason,Comment\nWhere?,Oslo,PASS,1.00,,Fine,\n")
	f.Add(uint8(2), "inputs.query,outputs.judge.fluency,line_number\nWhere?,4,0\n")
	f.Add(uint8(3), "evalId: e\nresults:\n  results:\n    - "+line+"\nconfig: {}\n")
	f.Fuzz(func(t *testing.T, kind uint8, content string) {
		parsed := parseAs(names[int(kind)%len(names)], content, columns.Config{})
		if parsed.Err != nil {
			return
		}
		for _, run := range parsed.Runs {
			checkColumns(t, run)
			if len(detailsOf(run)) > run.Rows.Len() {
				t.Fatal("there are more details than rows")
			}
		}
	})
}

func checkColumns(t *testing.T, run *evals.Run) {
	t.Helper()
	lengths := []int{len(run.Rows.Index), len(run.Rows.Input), len(run.Rows.Errored), len(run.Rows.Latency)}
	for _, column := range run.Rows.Scores {
		lengths = append(lengths, len(column.Values), len(column.Errored))
	}
	if len(slices.Compact(lengths)) != 1 {
		t.Fatalf("the columns differ in length: %v", lengths)
	}
}
