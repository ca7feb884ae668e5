package analyzer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

// WaiversFile holds the findings that a team has agreed to live with for a while.
const WaiversFile = ".agentops/waivers.yaml"

// Waivers is the form of WaiversFile.
type Waivers struct {
	Waivers []struct {
		Rule    string `yaml:"rule" required:"true"`
		Path    string `yaml:"path"`
		Subject string `yaml:"subject"`
		Reason  string `yaml:"reason" required:"true"`
		Expires day    `yaml:"expires" required:"true"`
	} `yaml:"waivers"`
}

func readWaivers(fsys fs.FS) ([]*sources.Waiver, error) {
	data, err := readOptional(fsys, WaiversFile)
	if err != nil {
		return nil, err
	}
	return parseWaivers(data)
}

func parseWaivers(data []byte) ([]*sources.Waiver, error) {
	var file Waivers
	lines, err := yamldoc.Decode(WaiversFile, data, &file)
	if err != nil {
		return nil, err
	}
	var waivers []*sources.Waiver
	var faults []error
	for i, entry := range file.Waivers {
		key := fmt.Sprintf("waivers[%d]", i)
		waiver := &sources.Waiver{
			Rule: strings.TrimSpace(entry.Rule), Subject: strings.TrimSpace(entry.Subject),
			Reason: strings.TrimSpace(entry.Reason), Expires: time.Time(entry.Expires),
			At: sources.Location{File: WaiversFile, Line: lines[key]},
		}
		if typed := strings.TrimSpace(entry.Path); typed != "" {
			waiver.Path = path.Join(".", strings.ReplaceAll(typed, `\`, "/")) // which drops a leading slash
		}
		if err := checkSelector(waiver.Rule); err != nil {
			key += ".rule"
			faults = append(faults, &yamldoc.Error{File: WaiversFile, Line: lines[key], Key: key, Problem: err.Error()})
		}
		waivers = append(waivers, waiver)
	}
	return waivers, errors.Join(faults...)
}

// covers reports whether a waiver is about a finding. Its subject may also be the metric in the id. Its path is a file,
// a folder or a pattern, from the workspace or from the repository's root.
func covers(w *sources.Waiver, f rules.Finding, repoPrefix string) bool {
	isAbout := w.Subject == "" || strings.EqualFold(w.Subject, f.Subject) || strings.EqualFold(w.Subject, f.Member)
	if !isAbout || !rules.Selects(w.Rule, f.ID) {
		return false
	}
	if w.Path == "" {
		return true
	}
	return f.At.File != "" && (within(w.Path, f.At.File) || within(w.Path, path.Join(repoPrefix, f.At.File)))
}

func within(pattern, file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if matches, _ := path.Match(pattern, file); matches || pattern == file {
			return true
		}
	}
	return pattern == "."
}

// day is a calendar day, spelt in any way that can mean only one.
type day time.Time

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *day) UnmarshalText(typed []byte) error {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" ,./-", r) }
	spelt := strings.Join(strings.FieldsFunc(string(typed), isSeparator), " ")
	if len(typed) > len(time.DateOnly) && strings.Contains(spelt, ":") { // a timestamp: its day counts
		spelt = strings.ReplaceAll(string(typed[:len(time.DateOnly)]), "-", " ")
	}
	var found time.Time
	for _, layout := range []string{
		"2006 1 2", "20060102", "2 1 2006", "1 2 2006", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006",
	} {
		parsed, err := time.Parse(layout, spelt)
		if err != nil {
			continue
		}
		if !found.IsZero() && !found.Equal(parsed) {
			return fmt.Errorf("%s is ambiguous; write %s or %s",
				typed, found.Format(time.DateOnly), parsed.Format(time.DateOnly))
		}
		found = parsed
	}
	if found.IsZero() {
		return fmt.Errorf("%q is not a date; write the last day as YYYY-MM-DD", text.Excerpt(string(typed), 40))
	}
	*d = day(found)
	return nil
}
