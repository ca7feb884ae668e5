package cockpit

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
)

// handles names runs in addresses. Given the newest first, a run goes by its id if that is free, harmless and
// part of its path. One from inside the file may come after the rows, where a listing does not see it.
type handles map[string]bool

func (taken handles) next(run *evals.Run) string {
	id := run.ID
	inPath := slices.Contains(strings.Split(run.File, "/"), id)
	if taken[id] || !inPath || url.PathEscape(id) != id || strings.HasPrefix(id, ".") || redact.HasSecret(id) {
		return hashedHandle(run)
	}
	taken[id] = true
	return id
}

// hashedHandle tells apart runs that share an id, or even a file.
func hashedHandle(run *evals.Run) string {
	return fmt.Sprintf("run-%016x", xxhash.Sum64String(run.File+"\x00"+evals.Key(run)))
}

func runHref(handle string) string { return "/runs/" + handle }

// runHrefs gives each of some runs, oldest first, the address of its page.
func runHrefs(runs []*evals.Run) func(*evals.Run) string {
	names, hrefs := handles{}, map[string]string{}
	for _, run := range slices.Backward(runs) {
		hrefs[hashedHandle(run)] = runHref(names.next(run))
	}
	return func(run *evals.Run) string { return hrefs[hashedHandle(run)] }
}
