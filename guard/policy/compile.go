package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/guard/document"
)

// compiler prepares a decoded policy for use, and collects what the tags of its fields could not refuse.
type compiler struct {
	*Policy
	faults []error
}

func (p *Policy) compile() []error {
	c := compiler{Policy: p}
	c.settings()
	c.calls()
	for i, path := range p.Ignore {
		key := fmt.Sprintf("ignore[%d]", i)
		c.demand(path != "", key, "cannot be the whole document")
		c.pointer(key, &path)
	}
	c.demand(p.Lines["only"] == 0 || len(p.Only) > 0, "only",
		"names no path, so it would hide nothing; list those to keep")
	for i, path := range p.Only {
		key := fmt.Sprintf("only[%d]", i)
		c.demand(!slices.Contains(slices.Collect(path.Tokens()), "*"), key, "takes no wildcard; name the parent")
		c.pointer(key, &path)
	}
	for i, path := range p.Approval.Always {
		key := fmt.Sprintf("approval.always[%d]", i)
		allowed := slices.ContainsFunc(p.Allow, func(rule Rule) bool {
			return rule.Path != nil && meets(*rule.Path, path)
		})
		c.pointer(key, &path)
		c.demand(allowed || !path.IsValid(), key, "no allow rule reaches %s; check its spelling", path)
	}
	for i, path := range p.Controls {
		c.comparedPath(fmt.Sprintf("controls[%d]", i), &path)
	}
	for i := range p.Allow {
		c.rule(fmt.Sprintf("allow[%d]", i), &p.Allow[i])
	}
	for _, name := range slices.Sorted(maps.Keys(p.Postconditions)) {
		c.postcondition(name, p.Postconditions[name])
	}
	return c.faults
}

func (c *compiler) demand(holds bool, key, format string, args ...any) {
	if !holds {
		c.faults = append(c.faults, c.fault(key, format, args...))
	}
}

func (c *compiler) settings() {
	c.demand(c.ID != DenyID, "policy_id", "is the name of the built-in policy; choose another")
	c.demand(!strings.Contains(c.Target.Resource, "*"), "target.resource", "must name one resource, with no wildcard")
	c.demand((c.Intent.Text != "") != (c.Intent.Ticket != nil), "intent", "needs either text or ticket")
	c.demand(len(c.Target.Tools) > 0, "target.tools", "must name a tool")
	c.demand(len(c.Approval.By) > 0, "approval.by", "must name an approver")
	c.demand(c.Approval.TTL > 0, "approval.ttl", "must be longer than 0s")
	c.demand(c.Evidence.MaxAge > 0, "evidence.max_age", "must be longer than 0s")
	c.demand(c.Settle.Every > 0, "settle.every", "must be longer than 0s")
	if c.Settle.Every > 0 {
		c.demand(time.Duration(c.Settle.Stable-1) <= c.Settle.Timeout/c.Settle.Every, "settle.timeout",
			"is too short for %d reads %s apart, so no write could be verified", c.Settle.Stable, c.Settle.Every)
	}
}

func (c *compiler) calls() {
	for key, call := range c.Calls() {
		if err := call.compile(c.File, c.placeholders(key)); err != nil {
			c.demand(false, key, "%v", err)
		}
	}
	c.demand(c.Escalate == nil || !c.Escalate.body.Exists(), "escalate.body", "remove it: the body is the receipt")
	c.demand(c.Notify == nil || !c.Notify.body.Exists(), "notify.body", "remove it: guard writes the body")
	for _, writer := range []*Call{c.Write, c.Undo} {
		c.demand(!c.Read.sameAs(writer), "read",
			"is the same call as one that writes; guard needs its own look at the target")
		c.demand(!c.DryRun.sameAs(writer), "dry_run",
			"is the same call as one that writes, so a plan would change the target")
	}
}

// placeholders lists what a call has values for, apart from variables.
func (c *compiler) placeholders(key string) []string {
	switch key {
	case "read":
		return nil
	case "intent.ticket":
		return []string{ticketName}
	case "escalate", "notify":
		return []string{ticketName, requestIDName}
	}
	names := []string{anyPointer, stateName, ticketName, requestIDName}
	if c.Read.HTTP != "" {
		names = append(names, etagName)
	}
	return names
}

func (c *compiler) pointer(key string, path *document.Pointer) {
	c.demand(path != nil, key, "is required; add it")
	if path != nil {
		c.demand(path.IsValid(), key, "%q is not a JSON Pointer such as /pool_max", *path)
	}
}

// comparedPath checks a path whose value guard compares, which it cannot do for one that it leaves out.
func (c *compiler) comparedPath(key string, path *document.Pointer) {
	c.pointer(key, path)
	if path == nil || !path.IsValid() {
		return
	}
	c.demand(!document.Under(*path, c.Ignore), key,
		"%s is ignored, so only a postcondition with a schema can look at it", *path)
	kept := slices.ContainsFunc(c.Only, func(only document.Pointer) bool { return meets(*path, only) })
	c.demand(kept || len(c.Only) == 0, key, "%s is not kept; add it to only", *path)
}

func (c *compiler) rule(key string, rule *Rule) {
	c.comparedPath(key+".path", rule.Path)
	c.demand(len(rule.Pinned) == 0 || c.Intent.Ticket != nil, key+".pinned",
		"needs intent.ticket, whose scope gives the values")
	hasValue, isRemove := rule.Value.Kind != 0, rule.Op == document.Remove
	c.demand(!hasValue || !isRemove, key+".value", "a remove has no value; limit it by path or pinned")
	if hasValue && !isRemove {
		rule.Schema = c.schema(key+".value", &rule.Value)
	}
}

func (c *compiler) postcondition(name string, condition *Postcondition) {
	key := "postcondition." + name
	c.demand(condition != nil, key, "needs path and is")
	if condition == nil {
		return
	}
	condition.Name = name
	c.pointer(key+".path", condition.Path)
	if condition.Is.Kind == yaml.MappingNode {
		condition.Schema = c.schema(key+".is", &condition.Is)
		return
	}
	condition.Equals = strings.ToLower(condition.Is.Value)
	c.demand(condition.Equals == Requested || condition.Equals == Unchanged, key+".is",
		"must be requested, unchanged or a JSON Schema such as {const: Succeeded}")
}

func (c *compiler) schema(key string, node *yaml.Node) *Schema {
	schema, err := newSchema(c.File, node)
	c.demand(err == nil, key, "%v", err)
	return schema
}
