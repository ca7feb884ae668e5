package formats

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/fakerun"
)

func TestABaselineKeepsEachRowsOwnInput(t *testing.T) {
	const rows = 10_002
	var file strings.Builder
	must(t, WriteBaseline(&file, fakerun.New(1, fakerun.Scores{"fluency": fakerun.Repeat(4, rows)})))
	for _, row := range []int{0, 1, rows - 2, rows - 1} {
		if want := fmt.Sprintf(`"row_index":%d,"input":"Question %[1]d?"`, row); !strings.Contains(file.String(),
			want) {
			t.Errorf("the baseline lacks %s", want)
		}
	}
}

// The sample is what an earlier release committed: never regenerate it.
func TestAStoredBaselineStillPairsWithItsRunner(t *testing.T) {
	run := parseOne(t, strings.Replace(fixture(t, "deepeval"), "Refund?", "password=hunter2", 1))
	stored := parseOne(t, fixture(t, "baseline"))
	kept := func(r *evals.Run) []any {
		return []any{evals.Key(r), r.Verdict, r.Metrics, r.LowerIsBetter, r.Rows.Input, byInput(r)}
	}
	same(t, kept(run), kept(stored))
}
