package html

import (
	"flag"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentops/agentops/analyzer"
)

func TestEveryScoreIsDrawnInsideThePlotAndInOrder(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		edge := rapid.SampledFrom([]float64{0, 1, 4, math.MaxFloat64, -math.MaxFloat64})
		number := rapid.OneOf(rapid.Float64Range(0, 5), rapid.Float64(), edge)
		optional := rapid.OneOf(number, rapid.Just(math.NaN()))
		samples := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) sample {
			value := number.Draw(t, "value")
			return sample{
				Value: value, Low: value - 0.1, High: value + 0.1,
				Baseline: optional.Draw(t, "baseline"), Threshold: optional.Draw(t, "threshold"),
			}
		}), 1, analyzer.ChartedRuns).Draw(t, "samples")

		p := draw(samples)
		drawn := fmt.Sprint(p.Rules, p.Scores, p.Bars, p.Baseline, p.Threshold, p.Labels)
		if strings.Contains(drawn, "NaN") || strings.Contains(drawn, "Inf") {
			t.Fatalf("not a drawing: %s", drawn)
		}
		previous := 0.0
		for i, m := range p.Marks {
			y, _ := strconv.ParseFloat(string(m.Y), 64)
			if y < plotTop || y > plotBottom || i > 0 && m.Value > samples[i-1].Value && y > previous {
				t.Fatalf("%g is drawn at %g, after one at %g", m.Value, y, previous)
			}
			previous = y
		}
	})
}
