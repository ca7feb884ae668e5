package formats

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentops/agentops/evals"
)

func numberedRows(count int, row string) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf(row, i)
	}
	return strings.Join(rows, ",\n")
}

func halvesOf(content string) *evals.Run {
	return readInHalves(io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), &pass{})
}

func TestTwoHalvesReadAsTheWholeDoes(t *testing.T) {
	const head, tail = `{"target": {"raw": "a:1"}, "dataset_path": "d.jsonl", "rows": [`, `],
		"thresholds": [{"metric": "tone", "expected": ">=3"}], "summary": {"overall_passed": true}}`
	const row = `{ "row_index": %d, "input": "Q%[1]d, {\"row_index\"", "metrics": [{"name": "tone", "value": %[1]d}]}`
	const late = `, {"row_index": 99, "id": "x", "error": "HTTP 500", "metrics": [{"name": "new", "value": NaN}]}`
	for count := 8; count < 20; count++ {
		content := head + numberedRows(count, row) + late + tail
		options := []cmp.Option{cmpopts.IgnoreUnexported(evals.Run{}), cmpopts.EquateNaNs()}
		if diff := cmp.Diff(parseOne(t, content), halvesOf(content), options...); diff != "" {
			t.Errorf("%d rows: %s", count, diff)
		}
	}
	rows := numberedRows(20, row)
	for name, content := range map[string]string{
		"cut short":             head + rows,
		"a fault before":        head + "1 2," + rows + tail,
		"a fault after":         head + rows + "," + tail,
		"in a comparison":       head + `], "comparison": {"rows": [` + rows + "]}}",
		"in another list":       head + `], "kept": [` + rows + "]}",
		"in a second list":      `{"item_evaluations": [{"input": "Q0"}], "rows": [` + rows + tail,
		"text after the object": head + rows + tail + "{}",
	} {
		if halvesOf(content) != nil {
			t.Errorf("%s: the halves were taken for the run", name)
		}
	}
}

func TestAHugeRunHasTheDetailsOfBothHalves(t *testing.T) {
	context := strings.Repeat("x", hugeFile/300)
	row := `{"row_index": %d, "input": "Q%[1]d", "context": "` + context + `", "scores": {"a": 1}}`
	details := detailsOf(parseOne(t, `{"rows": [`+numberedRows(300, row)+"]}"))
	same(t, []string{"Q0", "Q299"}, []string{details[0].Input, details[299].Input})
}
