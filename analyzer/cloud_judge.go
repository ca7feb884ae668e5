package analyzer

import (
	"context"
	"slices"

	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/judge"
)

func (c *cloudReads) readJudge(ctx context.Context) (status sources.Status) {
	specs := c.config.Checks.Rules.OperationalExcellence.Specs
	c.signals.Judge, status = judge.Read(ctx, judge.Request{
		Config: c.config.Checks.Judge,
		Specs: judge.SpecOptions{
			Enabled: specs.Enabled && specs.Judge.Enabled, MinConfidence: specs.Judge.MinConfidence,
			MaxChars: specs.Judge.MaxInputChars, MaxPaths: specs.Judge.MaxWorkspacePaths,
		},
		Session: c.session, Env: c.env, Endpoint: c.endpoint, Agents: c.agents, Reported: c.reported,
		Workspace: &c.signals.Workspace, Dir: c.dir, Now: c.options.Now,
	})
	return status
}

// reported says whether the findings of a judged rule would be shown.
func (c *cloudReads) reported(question sources.Question) bool {
	return slices.ContainsFunc(rules.All(), func(rule rules.Rule) bool {
		return rule.ID == string(question) && c.inCategories(rule) && !c.excludes(rule.ID)
	})
}

// agents returns the agents that could be read, and why others could not.
func (c *cloudReads) agents() sources.Read[[]sources.Agent] {
	switch {
	case c.project != nil:
		return c.agentList().All()
	case c.noProject.State == sources.Failed:
		return sources.Read[[]sources.Agent]{Unread: c.noProject.Detail}
	}
	return sources.Read[[]sources.Agent]{}
}
