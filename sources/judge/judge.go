package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/azure"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/foundry"
)

// Request is what Read needs.
type Request struct {
	Config    Config
	Specs     SpecOptions
	Session   *azure.Session
	Env       *env.Env
	Endpoint  env.Setting                          // of the Foundry source, for when the judge has none of its own
	Agents    func() sources.Read[[]sources.Agent] // waits for the Foundry source
	Reported  func(sources.Question) bool          // a verdict that no one would see is not worth sending anything
	Workspace *sources.Workspace
	Dir       *files.Dir
	Now       time.Time
}

// call is one question about one subject.
type call struct {
	question question
	subject  subject
	answer   answer
	cached   bool
	err      error
}

// Read asks every question that applies, or takes its answer from the cache.
func Read(ctx context.Context, r Request) (sources.Judge, sources.Status) {
	endpoint := cmp.Or(env.Key("checks.llm_assist.project_endpoint", r.Config.Endpoint),
		r.Env.Named(r.Config.EndpointEnv, foundry.EndpointVariable), r.Endpoint)
	project, none := foundry.Open(r.Session, endpoint, r.Config.EndpointEnv)
	if project == nil {
		return sources.Judge{}, none
	}
	access := azure.Access{
		Grant:  "the Foundry User role on the account, not only on the project",
		Target: []env.Setting{endpoint, r.deploymentSetting()},
	}
	deployment, remembered, err := r.deployment(ctx, project)
	if err != nil {
		return sources.Judge{}, r.failure(access, err)
	}
	signal := sources.Judge{Reviews: map[sources.Question]sources.Review{}}
	calls := r.prepare(&signal)
	err = r.answerAll(ctx, project.Endpoint, deployment, calls)
	if remembered && azure.As(err).Cause == azure.NotFound {
		deployment, err = r.discover(ctx, project)
		if err != nil {
			return sources.Judge{}, r.failure(access, err)
		}
		err = r.answerAll(ctx, project.Endpoint, deployment, calls)
	}
	signal.Deployment = deployment

	answered, cached := 0, 0
	for _, c := range calls {
		review := signal.Reviews[c.question.id]
		if c.err != nil {
			err = cmp.Or(err, c.err)
			review.Unread = cmp.Or(review.Unread, fmt.Sprintf("%s was not judged: %v", c.subject.about.Subject, c.err))
		} else {
			review.Opinions = append(review.Opinions, r.opinion(c))
			answered++
		}
		if c.cached {
			cached++
		}
		signal.Reviews[c.question.id] = review
	}
	if err != nil && answered == 0 {
		return signal, r.failure(access, err)
	}
	detail := fmt.Sprintf("%d of %s from %s, %d cached", answered, text.Count(len(calls), "verdict"), deployment,
		cached)
	return signal, sources.Status{State: sources.OK, Detail: detail}
}

func (r Request) failure(access azure.Access, err error) sources.Status {
	switch {
	case errors.Is(err, errNotDeployment):
		return azure.Invalid(r.deploymentSetting(), deploymentForm)
	case errors.Is(err, errNoChatModel):
		return sources.Status{
			State: sources.Skipped, Detail: err.Error(),
			NextStep: "Deploy a small chat model, or set " + deploymentKey + ".",
		}
	}
	return access.Failure(err)
}

// prepare starts a review of each question, and returns the calls to make, the first subjects of all questions first.
func (r Request) prepare(signal *sources.Judge) []*call {
	m := newMaterial(r, signal)
	var first, rest []*call
	for _, q := range questions() {
		found := subjects{notAsked: "it is excluded, or checks.llm_assist.rules does not list it"}
		if r.Config.asks(q) && r.Reported(q.id) {
			found = q.subjects(m)
		}
		if len(found.list) > 0 {
			found.notAsked = ""
		}
		for i, e := range found.list {
			if i == 0 {
				first = append(first, &call{question: q, subject: e})
			} else {
				rest = append(rest, &call{question: q, subject: e})
			}
		}
		signal.Reviews[q.id] = sources.Review{NotAsked: found.notAsked, Unread: found.unread}
	}
	return append(first, rest...)
}

// answerAll sends nothing more after a failure that is not about one subject, and returns that failure.
func (r Request) answerAll(ctx context.Context, endpoint azure.Endpoint, deployment string, calls []*call) error {
	model := newChat(r.Session, endpoint, deployment)
	var outage atomic.Pointer[azure.Error]
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, c := range calls {
		group.Go(func() error {
			message := c.subject.shown.encode()
			file := cacheFile(endpoint.String(), deployment, c.question.prompt(), message)
			c.cached = r.load(file, &c.answer) && c.answer.Verdict.valid()
			switch earlier := outage.Load(); {
			case c.cached:
				c.err = nil
			case earlier != nil:
				c.err = earlier
			default:
				c.answer, c.err = model.ask(ctx, c.question, message)
				failure, fromAzure := errors.AsType[*azure.Error](c.err)
				if c.err == nil {
					r.store(file, c.answer)
				} else if fromAzure && failure.Status != http.StatusBadRequest {
					outage.Store(failure)
					return failure
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (r Request) opinion(c *call) sources.Opinion {
	floor := r.Config.MinConfidence
	if c.question.id == sources.SpecGap {
		floor = r.Specs.MinConfidence
	}
	o, v := c.subject.about, c.answer.Verdict
	o.Risk, o.Confidence, o.Sure = v.Risk, v.Confidence, v.Confidence >= floor
	o.Reasoning, o.Suggestions, o.Details = v.Reasoning, v.Suggestions, v.Details
	o.Cached, o.InputTokens, o.OutputTokens = c.cached, c.answer.InputTokens, c.answer.OutputTokens
	return o
}
