// Package check decides steps 2 to 7 from facts that others have read. It touches no file, clock or target.
package check

import (
	"time"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/policy"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/internal/text"
)

// Facts are a candidate that has passed step 1, under the policy that governs it.
type Facts struct {
	*candidate.Frozen
	Policy  *policy.Policy
	Signers approval.Signers
	Ledger  *receipt.Ledger
	Entry   *receipt.Candidate // the candidate in the ledger
	Now     time.Time

	Intent    policy.Intent      // from step 2 on
	Before    document.Value     // from step 3 on
	Want      document.Value     // from step 3 on
	Rejection *receipt.Candidate // from step 4 on: the newest rejected candidate that asked for the same
}

// State is one read of a target.
type State struct {
	Whole  document.Value
	Stable document.Value // without the ignored paths: what is hashed, patched and compared
	ETag   string
}

// brief shows a value in a message.
func brief(v document.Value) string { return text.Excerpt(v.String(), 120) }

func paths(patch []candidate.Operation) []document.Pointer {
	list := make([]document.Pointer, len(patch))
	for i, operation := range patch {
		list[i] = operation.Path
	}
	return list
}
