package formats

import (
	"fmt"
	"strings"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// datasetName drops a dataset's folder, on any system, and a URL's query and version.
func datasetName(location string) string {
	if strings.Contains(location, "://") {
		location, _, _ = strings.Cut(location, "?")
		location, _, _ = strings.Cut(location, "/versions/")
	}
	location = strings.TrimRight(location, `/\`)
	return location[strings.LastIndexAny(location, `/\`)+1:]
}

// publicName is free text that names an agent or a dataset, with a hash in place of each URL. An address may itself be
// the secret, as a webhook's is.
func publicName(name string) string {
	words := strings.Split(name, " ")
	for i, word := range words {
		if scheme, rest, isURL := strings.Cut(word, "://"); isURL && scheme != "file" {
			address := evals.Agent(evals.Target{Raw: "https://" + rest})
			words[i] = fmt.Sprintf("endpoint %08x", uint32(evals.InputHash([]byte(address))))
		}
	}
	return redact.String(strings.Join(words, " "))
}
