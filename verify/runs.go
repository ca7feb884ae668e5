package verify

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/reporters/summary"
	"github.com/agentops/agentops/sources"
)

// checkRuns looks for runs that would be in the pack, had they been there when it was made.
func (o *Outcome) checkRuns(ctx context.Context, workspace string) error {
	record := o.pack.Doctor.Provenance
	options := analyzer.Options{Workspace: workspace, Now: time.Now()}
	if config := record.ConfigFile; config != "" {
		if !filepath.IsAbs(config) {
			config = filepath.Join(workspace, config)
		}
		if _, err := os.Stat(config); err == nil {
			options.ConfigFile = config
		}
	}
	here, err := analyzer.OpenEvals(ctx, options)
	if err != nil {
		return err
	}
	defer here.Close()
	found, err := here.Series(ctx, record.Results)
	if err != nil {
		return err
	}
	recorded := newRecordedRuns(o.pack)
	for _, s := range found.Series {
		o.checkSeries(s, recorded)
	}
	for _, file := range found.Unreadable {
		if name := file.At.File; file.MayBeNewest && o.pack.isNewFile(name, here.Dir.Abs(name)) {
			o.Changed = append(o.Changed, name+": it may be a newer run, and cannot be read")
		}
	}
	for _, run := range o.pack.Doctor.Runs {
		if run.InCloud {
			o.NotChecked = append(o.NotChecked, run.Label+": whether Foundry has a newer run")
		}
	}
	return nil
}

func (o *Outcome) checkSeries(s *evals.Series, recorded recordedRuns) {
	made := o.pack.GeneratedAt.Time
	// A run from a fast clock must not hide one that came after it.
	runs := slices.DeleteFunc(slices.Clone(s.Runs), func(run *evals.Run) bool {
		return recorded.has(run) && run.TimeFrom == "" && run.Time.Truncate(time.Second).After(made)
	})
	if len(runs) == 0 || recorded.has(runs[len(runs)-1]) {
		return
	}
	run := runs[len(runs)-1]
	ranAt, inPack := o.pack.timeOfRun(s)
	if !inPack || ranAt.After(made) {
		ranAt = made
	}
	followsRecorded := slices.ContainsFunc(runs, recorded.has)
	if !followsRecorded && run.Time.Before(ranAt.Truncate(time.Second)) { // many runners keep whole seconds
		return
	}
	which := fmt.Sprintf("%s, of %s", run.File, summary.Clock(run.Time))
	if inPack || followsRecorded {
		o.Changed = append(o.Changed, fmt.Sprintf("%s has a newer run: %s", s.Label, which))
	} else {
		o.NotChecked = append(o.NotChecked, fmt.Sprintf("%s is no suite that the pack judged: %s", s.Label, which))
	}
}

// timeOfRun dates the pack's run of a series or, as after a swap of model, of the same suite under another name.
func (p *storedPack) timeOfRun(s *evals.Series) (ranAt time.Time, inPack bool) {
	if p.Doctor.Provenance.Code == nil { // a pack that names no series stands for them all
		return p.GeneratedAt.Time, true
	}
	sameBaseline := map[string]bool{}
	for _, suite := range p.Doctor.Suites {
		sameBaseline[suite.Name] = s.Committed != nil && suite.Baseline == redact.String(s.Committed.File)
		if sameBaseline[suite.Name] && suite.Status == evals.SuiteMissing { // the pack says that it has no run
			ranAt, inPack = p.GeneratedAt.Time, true
		}
	}
	name, dataset := redact.String(s.Name), redact.String(s.Newest().Dataset)
	for _, run := range p.Doctor.Runs {
		if run.Suite == name {
			return run.RanAt, true
		}
		if (sameBaseline[run.Suite] || dataset != "" && run.Dataset == dataset) && run.RanAt.After(ranAt) {
			ranAt, inPack = run.RanAt, true
		}
	}
	return ranAt, inPack
}

// isNewFile reports whether an unreadable file has come since the pack was made. Where the pack would not list it
// either way, its time decides.
func (p *storedPack) isNewFile(name, absolute string) bool {
	record := p.Doctor.Provenance
	wasSearched := record.Code != nil && len(record.Results) == 0
	for _, given := range record.Results {
		wasSearched = wasSearched || given == "." || strings.HasPrefix(name+"/", path.Clean(given)+"/")
	}
	if info, err := os.Stat(absolute); !wasSearched && err == nil && info.ModTime().Before(p.GeneratedAt.Time) {
		return false
	}
	return !slices.ContainsFunc(p.Doctor.Suites, func(suite evals.Suite) bool {
		return suite.Status == evals.SuiteUnreadable && suite.Name == redact.String(name)
	})
}

// recordedRuns knows a pack's runs again, wherever they have been copied to and whatever that did to their times.
type recordedRuns struct{ hashes, paths map[string]bool }

func newRecordedRuns(pack *storedPack) recordedRuns {
	r := recordedRuns{map[string]bool{}, map[string]bool{}}
	for _, file := range pack.Doctor.Provenance.Files {
		if file.Role == sources.RunRole {
			r.hashes[file.SHA256], r.paths[file.Path] = true, true
		}
	}
	for _, run := range pack.Doctor.Runs {
		for _, hash := range run.MadeOf {
			r.hashes[hash] = true
		}
	}
	delete(r.hashes, "")
	return r
}

// has goes by its path for a file of the workspace, whose content has been compared already.
func (r recordedRuns) has(run *evals.Run) bool {
	return r.hashes[run.SHA256] || r.paths[redact.String(run.File)] && (run.SHA256 == "" || !filepath.IsAbs(run.File))
}
