package results

import "github.com/agentops/agentops/evals"

// Cache lets a second Read of the same files, with a longer lookback, start from what the first one parsed. The two
// share their runs, so nothing may be using those meanwhile. A nil Cache keeps nothing.
type Cache struct {
	files    []*file
	returned map[*evals.Run]bool
}

func (c *Cache) heads(read func() []*file) []*file {
	if c == nil {
		return read()
	}
	if c.returned == nil {
		c.files, c.returned = read(), map[*evals.Run]bool{}
	}
	return c.files
}

// news picks the runs that no Read has returned yet.
func (c *Cache) news(runs []*evals.Run) (unseen []*evals.Run) {
	if c == nil {
		return runs
	}
	for _, run := range runs {
		if !c.returned[run] {
			c.returned[run], unseen = true, append(unseen, run)
		}
	}
	return unseen
}
