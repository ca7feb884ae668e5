package provenance

import (
	"slices"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/codedigest"
)

const mostUncommitted = 100

// RecordCode describes the code so that a fresh checkout of it matches. So it leaves out the reports that Doctor is
// about to write, the runs, and whatever else lies untracked where results are kept.
func RecordCode(
	tree *checkout.Tree, code *codedigest.Code, signals *sources.Signals, reports, resultPaths []string,
) *sources.RecordedCode {
	outputs := slices.Clone(reports)
	for _, run := range signals.Evals.Runs {
		outputs = append(outputs, run.Files()...)
	}
	var written []evals.WrittenFile
	for _, series := range signals.Evals.Current() {
		run := series.Newest()
		for _, mark := range run.Replaces {
			outputs = append(outputs, mark.Name)
		}
		for _, w := range run.Stamp.Written { // such as a lock file that the eval's install rewrote
			if w.Before != "" && signals.Code.Matches.Value[run.Stamp.CodeDigest] && !slices.Contains(written, w) {
				written = append(written, w)
			}
		}
	}
	for _, name := range code.FromRoot(outputs...) {
		written = append(written, evals.WrittenFile{Path: name})
	}

	record := &sources.RecordedCode{ResultPaths: code.FromRoot(resultPaths...)}
	code = code.WithoutUntracked(record.ResultPaths)
	stamp := code.StampWithout(written)
	record.Digest, record.Written = stamp.CodeDigest, stamp.Written
	if tree.Commit() != "" {
		uncommitted := code.Uncommitted(tree.Edited(), record.Written)
		record.Uncommitted = uncommitted[:min(len(uncommitted), mostUncommitted)]
		record.UncommittedTotal = len(uncommitted)
	}
	return record
}

// code compares the digest. The files that were brought along to verify the pack count only if they did at the time.
func (c *Comparison) code(tree *checkout.Tree, now *codedigest.Code, then *sources.RecordedCode, brought []string) {
	stamp := evals.Stamp{CodeDigest: then.Digest, Written: then.Written}
	now = now.WithoutUntracked(then.ResultPaths)
	for i := 0; i < len(brought) && !now.Matches(stamp); i++ {
		now = now.WithoutUntracked(now.FromRoot(brought[i]))
	}
	if now.Matches(stamp) {
		c.Same = append(c.Same, "code, with the digest "+then.Digest)
		return
	}
	c.Changed = append(c.Changed, "code: a file that Git tracks or would add is not as it was")
	if tree.Commit() == "" {
		return
	}
	if names := now.Uncommitted(tree.Edited(), then.Written); len(names) > 0 {
		c.Changed = append(c.Changed, "  not committed here: "+text.List(names))
	}
	if len(then.Uncommitted) > 0 {
		c.Changed = append(c.Changed, "  not committed where the pack was made: "+then.ListUncommitted())
	}
}
