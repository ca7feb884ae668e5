package foundry

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
)

// sampledThreads bounds the cost, which is one request a thread.
const sampledThreads = 200

// classicRuns counts the agents' finished runs in the newest threads.
func (p *Project) classicRuns(
	ctx context.Context, agents sources.Read[[]sources.Agent], since time.Time,
) sources.Read[sources.RunCounts] {
	if len(agents.Value) == 0 {
		return sources.Read[sources.RunCounts]{Unread: agents.Unread}
	}
	type identified struct {
		ID string `json:"id"`
	}
	type run struct {
		Agent   string `json:"assistant_id"`
		Status  string `json:"status"`
		Created int64  `json:"created_at"`
	}
	var completed, failed atomic.Int64
	reads, ctx := errgroup.WithContext(ctx)
	countRuns := func(thread string) error {
		path := "/threads/" + url.PathEscape(thread) + "/runs" + v1 + "&order=desc"
		for r, err := range azure.Cursor[run](ctx, p.client, path) {
			switch {
			case azure.As(err).Cause == azure.NotFound: // applications delete their threads as conversations end
				return nil
			case err != nil, r.Created != 0 && r.Created < since.Unix():
				return err
			case !slices.ContainsFunc(agents.Value, func(a sources.Agent) bool { return a.ID == r.Agent }):
			case r.Status == "completed":
				completed.Add(1)
			case r.Status == "failed", r.Status == "expired":
				failed.Add(1)
			}
		}
		return nil
	}
	var listing error
	threads := 0
	for thread, err := range azure.Cursor[identified](ctx, p.client, "/threads"+v1+"&order=desc") {
		listing = err
		if err != nil {
			break
		}
		reads.Go(func() error { return countRuns(thread.ID) })
		threads++
		if threads == sampledThreads {
			break
		}
	}
	err := cmp.Or(reads.Wait(), listing)
	counts := sources.RunCounts{Total: completed.Load() + failed.Load(), Failed: failed.Load()}
	return azure.SideRead("the classic agents' runs", counts, err)
}
