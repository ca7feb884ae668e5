package analyzer

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/rules"
	"github.com/agentops/agentops/sources"
)

func TestDaysAsPeopleSpellThem(t *testing.T) {
	for typed, want := range map[string]string{
		"2027-03-01": "2027-03-01", "2027/3/1": "2027-03-01", "20270301": "2027-03-01", "1 March 2027": "2027-03-01",
		"mar 1, 2027": "2027-03-01", "01-Mar-2027": "2027-03-01", "2027-03-01T23:00:00-05:00": "2027-03-01",
		"31.03.2027": "2027-03-31", "03/31/2027": "2027-03-31", "3/3/2027": "2027-03-03",
		"01/03/2027": "ambiguous; write 2027-03-01 or 2027-01-03", "2027-02-30": "not a date",
		"never": "not a date", "1/3/27": "not a date",
	} {
		var d day
		err := d.UnmarshalText([]byte(typed))
		got := time.Time(d).Format(time.DateOnly)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", typed, got, want)
		}
	}
}

func TestWhatAWaiverCovers(t *testing.T) {
	finding := rules.Finding{ID: "opex.waiver_unused", Subject: "Bot", At: sources.Location{File: "specs/001/tasks.md"}}
	for entry, want := range map[string]bool{
		"rule: opex":                               true,
		"rule: OPEX.waiver_unused":                 true,
		"rule: opex.waiver_expired":                false,
		"rule: opex, subject: bot":                 true,
		"rule: opex, subject: bo":                  false,
		`rule: opex, path: '.\specs\001\tasks.md'`: true,
		"rule: opex, path: specs/":                 true,
		"rule: opex, path: specs/*/tasks.md":       true,
		"rule: opex, path: agents/bot/specs":       true,
		"rule: opex, path: /specs":                 true,
		"rule: opex, path: .":                      true,
		"rule: opex, path: spec":                   false,
	} {
		waivers, err := parseWaivers([]byte("waivers: [{reason: r, expires: 2027-01-01, " + entry + "}]"))
		if err != nil || covers(waivers[0], finding, "agents/bot") != want {
			t.Errorf("%s: want %v; error %v", entry, want, err)
		}
	}
}

func TestBrokenSettingsNameFileLineAndKey(t *testing.T) {
	for file, want := range map[string]string{
		"waivers:\n- rule: opex\n  expires: 2027-01-01":                 ":2: waivers[0].reason: is required",
		"waivers:\n- rule: opex\n  reason: r":                           ":2: waivers[0].expires: is required",
		"waivers:\n- reason: r\n  expires: 2027-01-01\n  rule: opex.wa": ":4: waivers[0].rule: no rule has the id",
	} {
		if _, err := parseWaivers([]byte(file)); err == nil || !strings.Contains(err.Error(), WaiversFile+want) {
			t.Errorf("%q gives %v, want %q", file, err, want)
		}
	}
	for file, want := range map[string]string{
		"checks:\n  regresion: {min_runs: 3}": `:2: checks.regresion: unknown key; ` +
			`the nearest known key is "regression"`,
		"checks:\n  errors: {rate_threshold: 5}": ":2: checks.errors.rate_threshold: " +
			"5 is out of range",
		"checks:\n  posture:\n    exclude_rules:\n    - genaiops.x": ":4: checks.posture.exclude_rules: " +
			"no rule has the id",
	} {
		_, _, err := parseConfig(ConfigFile, []byte(file))
		if err == nil || !strings.Contains(err.Error(), ConfigFile+want) {
			t.Errorf("%q gives %v, want %q", file, err, want)
		}
	}
}

func TestGateChangesAreThoseOfMeaning(t *testing.T) {
	read := func(config string, threshold, score float64) *gate {
		g := &gate{configFile: ConfigFile}
		g.thresholds = []evals.Threshold{{Metric: "fluency", Operator: ">=", Value: threshold}}
		g.baselines = func() committed {
			return committed{runs: []*evals.Run{{File: "b.json", Metrics: map[string]float64{"fluency": score}}}}
		}
		var err error
		g.config, g.lines, err = parseConfig(ConfigFile, []byte(config))
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	gateChanges := func(old, own *gate) []sources.GateChange {
		before, after := old.settings(), own.settings()
		return describeChanges(differences(before, after), before, after)
	}
	if changes := gateChanges(read("", 3, 5), read("# a comment\r\nlookback_days: '7'\r\n", 3, 5)); len(changes) > 0 {
		t.Errorf("the same gate in other words gives %v", changes)
	}
	var got []string
	loosened := read("checks:\n  regression: {threshold_drop: 0.9}\n  posture: {exclude_rules: opex}", 1, 4)
	for _, change := range gateChanges(read("", 3, 5), loosened) {
		got = append(got, change.At.String()+" "+change.What)
	}
	if want := []string{
		ConfigFile + ":3 adds checks.posture.exclude_rules: [opex]",
		ConfigFile + ":2 changes checks.regression.threshold_drop from 0.1 to 0.9",
		"agentops.yaml changes the threshold for fluency from >=3 to >=1",
		"b.json changes the baseline of fluency from 5 to 4",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
