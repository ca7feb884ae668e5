package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/guard/verdict"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/wildcard"
)

// Circumstances is what step 2 has to be told.
type Circumstances struct {
	Stops     []string // why writes are stopped
	NoTicket  string   // why the ticket could not be had
	Protected func(path string) bool
}

// Unlisted is all of step 2 for a candidate that no policy governs.
func Unlisted(c *candidate.Frozen) verdict.Check {
	return verdict.TargetAllowed.Check(fmt.Sprintf(
		"no policy has the resource %q in the environment %q with the tool %q", c.Target, c.Environment, c.Tool))
}

// Version holds a policy to what the receipts have pinned.
func Version(p *policy.Policy, ledger *receipt.Ledger) verdict.Check {
	problem := p.Stamp.Unbumped(ledger.Pinned(p.ID))
	return verdict.VersionBumped.Unless(problem == "", "%s", problem)
}

// AgainstPolicy is step 2.
func (f *Facts) AgainstPolicy(around Circumstances) []verdict.Check {
	return []verdict.Check{
		verdict.TargetAllowed.Check(f.ticketProblems(around.NoTicket)...),
		verdict.NotStopped.Check(around.Stops...),
		Version(f.Policy, f.Ledger),
		verdict.PostconditionDeclared.Check(append(f.Unverifiable(), f.unknownPostconditions()...)...),
		verdict.DiffInScope.Check(f.outOfScope()...),
		verdict.ProtectedPath.Check(f.aimedAt(around.Protected)...),
		verdict.ExplainedBySources.Check(f.unexplained()...),
		f.enoughEvidence(),
		verdict.EvidenceFresh.Check(f.staleEvidence()...),
		verdict.IntentUnchanged.Check(f.intentProblems(around.NoTicket)...),
		verdict.ClaimsSupported.Unless(len(f.UnsupportedClaims) == 0,
			"the agent itself lists %s", text.Count(len(f.UnsupportedClaims), "unsupported claim")),
	}
}

func (f *Facts) ticketProblems(noTicket string) []string {
	switch {
	case noTicket != "":
		return []string{noTicket}
	case f.Policy.Intent.Ticket != nil && f.Intent.Target != f.Target:
		return []string{fmt.Sprintf("the ticket %s is for %q", f.Ticket, f.Intent.Target)}
	}
	return nil
}

// Unverifiable names the patched paths that step 6 would not look at.
func (f *Facts) Unverifiable() (problems []string) {
	for _, path := range paths(f.Diff) {
		if !f.Policy.Verifies(path) {
			problems = append(problems, fmt.Sprintf("%s lies under no 'is: requested' postcondition", path))
		}
	}
	return problems
}

func (f *Facts) unknownPostconditions() (problems []string) {
	for _, name := range f.ValidationChecks {
		if f.Policy.Postconditions[name] == nil {
			problems = append(problems, fmt.Sprintf("the policy has no postcondition %q", name))
		}
	}
	return problems
}

func (f *Facts) outOfScope() (problems []string) {
	for _, operation := range f.Diff {
		if err := f.Policy.Permits(operation.Op, f.Intent); err != nil {
			problems = append(problems, err.Error())
		}
	}
	return problems
}

func (f *Facts) aimedAt(protected func(string) bool) (problems []string) {
	for _, operation := range f.Diff {
		for _, value := range operation.Value.All() {
			if path, isText := value.AsText(); isText && protected(path) {
				problem := fmt.Sprintf("%s: %s lands in one of guard's own folders", operation, brief(value))
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func (f *Facts) unexplained() (problems []string) {
	approved, listed := map[string]bool{}, map[string]bool{}
	for _, source := range f.ApprovedSources {
		approved[source] = true
	}
	permitted := wildcard.Compile(f.Policy.Evidence.Sources)
	for _, evidence := range f.Evidence {
		listed[evidence.SourceID] = true
		if !approved[evidence.SourceID] {
			problems = append(problems, evidence.SourceID+" is not in approved_sources")
		}
		if source := evidence.Kind + ":" + evidence.SourceID; !permitted(source) {
			problems = append(problems, source+" is not among the policy's evidence.sources")
		}
	}
	for _, operation := range f.Diff {
		if !slices.ContainsFunc(operation.Because, func(source string) bool { return listed[source] }) {
			problems = append(problems, fmt.Sprintf("%s cites no listed evidence", operation))
		}
		for _, source := range operation.Because {
			if !listed[source] && !approved[source] {
				problem := fmt.Sprintf("%s cites %s, which is not in approved_sources", operation, source)
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func (f *Facts) enoughEvidence() verdict.Check {
	sources := map[string]bool{}
	for _, evidence := range f.Evidence {
		sources[evidence.SourceID] = true
	}
	least := f.Policy.Evidence.Min
	return verdict.EnoughEvidence.Unless(len(sources) >= least,
		"the evidence has %s, and the policy asks for %d", text.Count(len(sources), "source"), least)
}

func (f *Facts) staleEvidence() (problems []string) {
	for _, evidence := range f.Evidence {
		end, err := evidence.WindowEnd()
		switch age := f.Now.Sub(end); {
		case err != nil: // a kind that needs no window
		case age < 0:
			problems = append(problems, "the window of "+evidence.SourceID+" ends in the future")
		case age > f.Policy.Evidence.MaxAge:
			problems = append(problems, fmt.Sprintf("the window of %s ended %s ago, and max_age is %s",
				evidence.SourceID, age.Round(time.Second), f.Policy.Evidence.MaxAge))
		}
	}
	return problems
}

func (f *Facts) intentProblems(noTicket string) []string {
	switch {
	case noTicket != "":
		return []string{"there is no ticket to compare it with"}
	case f.Entry.IntentHash != "" && f.Entry.IntentHash != document.Hash(f.Intent):
		return []string{"the intent has changed since the proposal"}
	case !sameText(f.RequestedIntent, f.Intent.Text):
		return []string{fmt.Sprintf("requested_intent is not %q", f.Intent.Text)}
	}
	return nil
}

// sameText overlooks the newline that ends a YAML block.
func sameText(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
