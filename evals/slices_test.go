package evals_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/agentops/agentops/evals"
)

func TestATagThatFollowsFromTheAnswerMakesNoSlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	a := suite{scorer: typical, cases: 200, metrics: 1}.agent(rng)
	tagged := func(hoursAgo float64) *evals.Run {
		run := a.attempt(rng, hoursAgo)
		run.Rows.Tags = map[evals.Tag][]int32{}
		for position, score := range run.Rows.Scores[metricNames[0]].Values {
			tag := evals.Tag{Key: "failure", Value: strconv.FormatBool(score == 0)}
			run.Rows.Tags[tag] = append(run.Rows.Tags[tag], int32(position))
		}
		return run
	}
	for range 10 {
		series := build(evals.Results{Runs: []*evals.Run{tagged(72), tagged(48), tagged(24), tagged(0)}})[0]
		for _, change := range series.Changes {
			if len(change.Slices) > 0 {
				t.Fatalf("an unchanged agent fell for %s", change.Slices[0].Name)
			}
		}
	}
}
