package cockpit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/analyzer"
)

// suite is a promptfoo run to write: five topics of ten cases, such as billing-0.
type suite struct {
	id, prompt       string
	ago              time.Duration
	failing, crashed []string // prefixes of the cases' names
	only             []string // likewise; empty for all
	answer, tag      string   // added to each case's
	cost, latency    float64
}

func (s *site) suite(run suite) *site {
	s.Helper()
	type object = map[string]any
	prompt := cmp.Or(run.prompt, "Be kind.\nAnswer in the customer's language.")
	var rows []object
	for i := range 50 {
		topic := []string{"billing", "refunds", "shipping", "spanish", "safety"}[i/10]
		name := fmt.Sprint(topic, "-", i%10)
		among := func(prefixes []string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		}
		if len(run.only) > 0 && !among(run.only) {
			continue
		}
		passes, vars := !among(run.failing) && !among(run.crashed), object{"question": "Help with " + name + "?"}
		row := object{
			"promptIdx": 0, "testIdx": i, "provider": object{"id": "small"}, "vars": vars, "success": passes,
			"testCase": object{"description": name, "vars": vars, "metadata": object{"topic": topic + run.tag}},
			"cost":     run.cost, "latencyMs": 1000 * run.latency,
		}
		answer, reason := "Your order arrives on Tuesday.", "Fine"
		if !passes {
			answer, reason = "Your order arrives on some day.", "The reply to "+name+" names no date"
		}
		checks := []object{
			{"pass": true, "reason": "Polite enough", "assertion": object{"type": "llm-rubric"}},
			{"pass": passes, "reason": reason, "assertion": object{"type": "regex"}},
		}
		if among(run.crashed) {
			row["error"], row["failureReason"] = "HTTP 500 from the agent", 2
		} else {
			row["response"] = object{"output": answer + run.answer}
			row["gradingResult"] = object{"pass": passes, "reason": reason, "componentResults": checks}
		}
		rows = append(rows, row)
	}
	data, err := json.Marshal(object{"evalId": run.id, "config": object{"description": "Support"}, "results": object{
		"version": 3, "timestamp": today.Add(-run.ago), "results": rows,
		"prompts": []object{{"raw": prompt, "label": "main", "provider": "small"}},
	}}, json.Deterministic(true))
	must(s, err)
	s.write(".agentops/results/"+run.id+"/results.json", string(data))
	return s
}

// accept commits a run of the suite as its baseline.
func (s *site) accept(id string, keepAnswers bool) *site {
	s.Helper()
	return s.acceptAll([]string{s.dir.Abs(".agentops/results/" + id)}, keepAnswers)
}

func (s *site) acceptAll(names []string, keepAnswers bool) *site {
	s.Helper()
	options := analyzer.Options{Workspace: s.dir.Path, Now: today, LookupEnv: noEnv}
	opened, err := analyzer.OpenEvals(s.Context(), options)
	must(s, err)
	defer opened.Close()
	_, err = opened.Accept(s.Context(), analyzer.Acceptance{Names: names, Answers: &keepAnswers})
	must(s, err)
	return s
}

// spanishBreaks has two good runs, the first of them committed, and then one in which a topic fails.
func (s *site) spanishBreaks() *site {
	s.suite(suite{id: "monday", ago: 3 * day, failing: []string{"billing-0"}}).accept("monday", true)
	s.suite(suite{id: "tuesday", ago: 2 * day, failing: []string{"billing-0"}})
	return s.suite(suite{id: "today", failing: []string{"spanish"}, prompt: "Be kind.\nAnswer in English."})
}
