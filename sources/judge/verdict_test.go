package judge

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentops/agentops/sources/foundry"
)

var replies = map[string]*verdict{
	`{"risk": "high", "confidence": 0.8, "reasoning": "Why.",
		"suggestions": ["Fix.", " "], "missing": ["role_scope"]}`: {
		Risk: "high", Confidence: 0.8, Reasoning: "Why.", Suggestions: []string{"Fix."},
		Details: []string{"role_scope"},
	},
	"```json\n" + `{"risk": " Moderate", "confidence": "1", "missing": "all"}` +
		"\n```": {Risk: "medium", Confidence: 1},
	`{"risk": "none", "confidence": 0}`: {Risk: "low"},
	`{"risk": "high", "confidence": 0.7, "reasoning": "It has api_key=abc123def456."}`: {
		Risk: "high", Confidence: 0.7, Reasoning: "It has api_key=<redacted>",
	},
	`{"confidence": 0.9}`:                   nil,
	`{"risk": "high"}`:                      nil,
	`{"risk": "high", "confidence": 90}`:    nil,
	`{"risk": "high", "confidence": "NaN"}`: nil,
	`{"risk": "high", "confid`:              nil,
	`} Looks fine. {`:                       nil,
}

func TestParseVerdict(t *testing.T) {
	for content, want := range replies {
		got, err := parseVerdict(content, "missing")
		if (err != nil) != (want == nil) || want != nil && !cmp.Equal(got, *want) {
			t.Errorf("%s: got %+v, %v", content, got, err)
		}
	}
}

func FuzzParseVerdict(f *testing.F) {
	for content := range replies {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if v, err := parseVerdict(content, "missing"); err == nil &&
			(!v.valid() || len(v.Suggestions) > 6 || strings.Contains(v.Reasoning, "\n")) {
			t.Errorf("got %+v", v)
		}
	})
}

func TestCheapest(t *testing.T) {
	for models, want := range map[string]string{
		"gpt-5 gpt-4o-mini gpt-5-mini":                "gpt-5-mini",
		"gpt-4o-mini-tts gpt-5-codex gpt-4.1":         "gpt-4.1",
		"text-embedding-3-small Llama-3.3 Phi-4-mini": "Phi-4-mini",
		"whisper Llama-3.3-70B-Instruct":              "Llama-3.3-70B-Instruct",
		"text-embedding-3-small":                      "",
	} {
		var deployments []foundry.Deployment
		for model := range strings.FieldsSeq(models) {
			deployments = append(deployments, foundry.Deployment{Name: "mini:" + model, Model: model})
		}
		if got := strings.TrimPrefix(cheapest(deployments), "mini:"); got != want {
			t.Errorf("%s: got %q", models, got)
		}
	}
}

func TestCheckSelector(t *testing.T) {
	for entry, valid := range map[string]bool{
		"rai.dataset_pii_risk": true, "opex.llm.bundle_coverage": true, "genaiops.bundle_coverage": false, "rai": false,
		"": false,
	} {
		if err := CheckSelector(entry); (err == nil) != valid {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}
