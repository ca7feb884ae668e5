package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/reporters/evidence"
	"github.com/agentops/agentops/rules"
)

// statuses lists the readiness that a pack may have, worst first.
func statuses() []analyzer.ReleaseStatus {
	return []analyzer.ReleaseStatus{analyzer.Blocked, analyzer.ReadyWithWarnings, analyzer.Ready}
}

// ParseStatus reads the value of --require. Blocked is none, since every pack would meet it.
func ParseStatus(typed string) (analyzer.ReleaseStatus, error) {
	status := analyzer.ReleaseStatus(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "-", "_"))
	if !isBelow(analyzer.Blocked, status) {
		return "", fmt.Errorf("--require: %q is neither %s nor %s", typed, analyzer.Ready, analyzer.ReadyWithWarnings)
	}
	return status, nil
}

func isBelow(status, required analyzer.ReleaseStatus) bool {
	return slices.Index(statuses(), status) < slices.Index(statuses(), required)
}

// impliedStatus is the readiness that the rest of a pack gives.
func impliedStatus(pack *evidence.Pack) analyzer.ReleaseStatus {
	anyCheck := func(status analyzer.ReleaseStatus) bool {
		return slices.ContainsFunc(pack.Checks, func(c evidence.Check) bool { return c.Status == status })
	}
	doctor := &pack.Doctor
	anyFinding := func(severity rules.Severity) bool {
		hasIt := func(f evidence.Finding) bool { return f.Severity == severity }
		return slices.ContainsFunc(doctor.TopFindings, hasIt) ||
			doctor.MaxSeverity != nil && *doctor.MaxSeverity == severity
	}
	switch {
	case anyCheck(analyzer.Blocked), len(pack.Blockers) > 0, anyFinding(rules.Critical), doctor.Counts.Critical > 0,
		doctor.Verdict == analyzer.Incomplete, len(pack.Checks) == 0:
		return analyzer.Blocked
	case anyCheck(analyzer.Warning), len(pack.Warnings) > 0, anyFinding(rules.Warning), doctor.Counts.Warning > 0:
		return analyzer.ReadyWithWarnings
	}
	return analyzer.Ready
}

// checkEdits finds a pack that contradicts itself. Only a signature shows an edit that was made throughout.
func (o *Outcome) checkEdits() {
	pack := o.pack
	if implied := impliedStatus(&pack.Pack); pack.Status != implied {
		o.untrusted = append(o.untrusted, fmt.Sprintf(
			"%s: it was edited: its status is %s, and its own checks and findings make it %s",
			evidence.JSONFile, pack.Status, implied))
	}
	markdown, found := pack.files[evidence.MarkdownFile]
	if recorded := pack.Doctor.MarkdownSHA256; found && recorded != "" && recorded != evidence.MarkdownHash(markdown) {
		o.untrusted = append(o.untrusted, evidence.MarkdownFile+": it was edited, or is of another pack")
	}
}
