package evals

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Key is the same for the runs of one agent on one dataset. Runs that name no dataset can share a key and still be of
// different series: only their inputs tell.
func Key(run *Run) string { return agentOf(run) + "\x00" + run.Dataset }

// agentOf lets the runner stand in for an agent that it does not record, so that two tools' scores are never mixed.
func agentOf(run *Run) string { return cmp.Or(Agent(run.Target), run.Runner) }

func isCloud(run *Run) bool { return run.File == "" && run.CloudEvaluation != nil }

// Agent names a target without its version, which is what is under test, and without its secrets.
func Agent(target Target) string {
	if address := httpAddress(target.Raw); address != nil {
		if target.Name != "" && target.Name != address.Scheme {
			return target.Name
		}
		return endpoint(address)
	}
	if target.Name != "" && !strings.HasPrefix(target.Raw, "model:") {
		return target.Name
	}
	if name, _, _ := strings.Cut(target.Raw, ":"); target.Kind == "foundry_prompt" && name != "model" {
		return name
	}
	return withoutVersion(target.Raw)
}

func httpAddress(raw string) *url.URL {
	if !strings.Contains(raw, "://") { // most are not, and parsing is slow
		return nil
	}
	address, err := url.Parse(raw)
	if err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http") {
		return nil
	}
	return address
}

// Versioned is Agent, with the version of a Foundry agent.
func Versioned(target Target) string {
	if !strings.HasPrefix(target.Kind, "foundry_") || target.Version == "" {
		return Agent(target)
	}
	return Agent(target) + ":" + target.Version
}

func endpoint(address *url.URL) string {
	kept := []string{strings.ToLower(address.Host)}
	segments := strings.FieldsFunc(address.Path, func(r rune) bool { return r == '/' })
	for i := 0; i < len(segments); i++ {
		switch segment := segments[i]; {
		case strings.EqualFold(segment, "versions"), strings.EqualFold(segment, "version"):
			i++
		case segment[0] != 'v' || !isVersion(segment): // a bare number in a path is more likely an id
			kept = append(kept, withoutVersion(segment))
		}
	}
	// The rest of a query is keys, which rotate, and versions.
	query := address.Query()
	maps.DeleteFunc(query, func(key string, _ []string) bool {
		return !slices.Contains([]string{"agent", "agent_id", "agent_name", "bot", "model", "deployment"}, key)
	})
	return strings.TrimSuffix(strings.Join(kept, "/")+"?"+query.Encode(), "?")
}

func withoutVersion(agent string) string {
	if name, version, _ := strings.Cut(agent, ":"); isVersion(version) {
		return name
	}
	return agent
}

// isVersion accepts "7", "v2.1" and "latest".
func isVersion(s string) bool {
	number := strings.TrimPrefix(s, "v")
	return strings.EqualFold(s, "latest") || number != "" && strings.Trim(number, "0123456789.") == ""
}
