package yamldoc

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"
)

type limits struct {
	Runs int           `yaml:"runs" min:"2"`
	Drop float64       `yaml:"drop" above:"0" max:"1"`
	Wait time.Duration `yaml:"wait"`
}

type settings struct {
	Enabled bool              `yaml:"enabled"`
	Floor   string            `yaml:"floor" oneof:"Low High"`
	Limits  limits            `yaml:"limits"`
	Others  map[string]limits `yaml:"others"`
	Entries []struct {
		Name string `yaml:"name" required:"true"`
	} `yaml:"entries"`
	Tags []string `yaml:"tags"`
}

func defaults() settings { return settings{Enabled: true, Floor: "Low", Limits: limits{Runs: 3}} }

func TestDecodeTakesValuesAsPeopleTypeThem(t *testing.T) {
	got := defaults()
	lines, err := Decode("f", []byte("---\r\nenabled: 'Off'\r\nfloor: high\r\n"+
		"limits: &a\r\n  runs:\r\n  drop: \"0.5\"\r\n"+
		"others: {x: {<<: *a, wait: 2s}}\r\ntags: one\r\n---\r\n"), &got)
	want := settings{Floor: "High", Limits: limits{Runs: 3, Drop: 0.5}, Tags: []string{"one"},
		Others: map[string]limits{"x": {Drop: 0.5, Wait: 2 * time.Second}}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" || lines["limits.drop"] != 6 {
		t.Errorf("error %v, lines %v, diff %s", err, lines, diff)
	}
}

func TestEmptyFilesKeepTheDefaults(t *testing.T) {
	for _, file := range []string{"", "# nothing\n", "---\n", "limits:\n", "limits: []", `limits: ""`} {
		got := defaults()
		if _, err := Decode("f", []byte(file), &got); err != nil || !cmp.Equal(got, defaults()) {
			t.Errorf("%q gives %+v, %v", file, got, err)
		}
	}
}

func TestFaultsNameFileLineAndKey(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x, x, x]\n")
	for i := range 20 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for file, want := range map[string]string{
		"limits:\n  rnus: 3":                `f:2: limits.rnus: unknown key; the nearest known key is "runs"`,
		"limits:\ndrop: 1":                  `f:2: drop: unknown key; the nearest known key is "limits.drop"`,
		"tags: a, b":                        "f:1: tags: expected a list",
		"limits:\n\truns: 3":                "replace tabs",
		"floor:\u00a0Low\ntags: a":          "replace no-break spaces",
		"```yaml\nfloor: Low\n```":          "remove the ``` lines",
		"floor: Low\n# caf\xe9\n":           "f:2: this line is not UTF-8",
		"limits: {runs: 1}":                 "f:1: limits.runs: 1 is out of range; it must be at least 2",
		"limits: {runs: 2.5}":               "not a whole number",
		"limits: {drop: 0}":                 "more than 0",
		"limits: {drop: 10%}":               "is not a number",
		"limits: {drop: NaN}":               "is not a number",
		"limits: {wait: 5}":                 "is not a duration",
		"limits: 3":                         "f:1: limits: expected a section",
		"floor: [Low]":                      "expected a single value",
		"floor: mid":                        "is not one of Low, High",
		"enabled: maybe":                    "neither true nor false",
		"enabled: no\nenabled: yes":         "f:2: enabled: already set on line 1",
		"entries:\n- name: ' '":             "f:2: entries[0].name: is required",
		"floor: Low\ntags: [a\n":            "from line 2",
		"floor: Low\n---\nfloor: Low":       "f:2: a second YAML document",
		strings.Repeat("- a\n", maxNodes+1): "lines and commas",
		"a: &a [*a]":                        "more than the limit",
		string(bomb):                        "more than the limit",
	} {
		got := defaults()
		if _, err := Decode("f", []byte(file), &got); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", file, err, want)
		}
	}
}

func TestTheSchemaAgreesWithDecode(t *testing.T) {
	schema, err := Schema("settings", new(defaults())).Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	for file, valid := range map[string]bool{
		"limits:": true, "floor:": true, "floor: High": true, "limits: {runs: 2, drop: 1, wait: 1m30s}": true,
		"others: {x: {runs: 9}}": true, "entries: [{name: a}]": true,
		"limts: {}": false, "floor: mid": false, "limits: {runs: 1}": false,
		"limits: {runs: 2.5}": false, "limits: {drop: 0}": false,
		"limits: {wait: soon}": false, "others: {x: {rnus: 9}}": false, "entries: [{}]": false, "enabled: maybe": false,
	} {
		var plain any
		if err := yaml.Unmarshal([]byte(file), &plain); err != nil {
			t.Fatal(err)
		}
		_, decodeErr := Decode("f", []byte(file), new(defaults()))
		if schemaErr := schema.Validate(plain); (schemaErr == nil) != valid || (decodeErr == nil) != valid {
			t.Errorf("%s: the schema says %v, and Decode %v", file, schemaErr, decodeErr)
		}
	}
}
