package cockpit

import (
	"flag"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryScoreIsDrawnInsideThePlotAndInOrder(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.OneOf(rapid.Float64Range(0, 5), rapid.Float64(), rapid.SampledFrom([]float64{0, 1, 4, math.MaxFloat64, -math.MaxFloat64}))
		optional := rapid.OneOf(number, rapid.Just(math.NaN()))
		samples := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) sample {
			value := number.Draw(t, "value")
			return sample{Value: value, Low: value - 0.1, High: value + 0.1, Baseline: optional.Draw(t, "baseline"), Threshold: optional.Draw(t, "threshold")}
		}), 1, chartedRuns).Draw(t, "samples")

		p := draw(samples)
		if drawn := fmt.Sprint(p.Rules, p.Scores, p.Bars, p.Baseline, p.Threshold, p.Labels); strings.Contains(drawn, "NaN") || strings.Contains(drawn, "Inf") {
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
