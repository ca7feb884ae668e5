package provenance

import (
	"strings"
	"testing"
)

func TestCIRun(t *testing.T) {
	const github = "GITHUB_RUN_ID=7,GITHUB_SERVER_URL=https://g.example,GITHUB_REPOSITORY=a/b"
	const azure = "BUILD_BUILDID=7,SYSTEM_COLLECTIONURI=https://d.example/org/,SYSTEM_TEAMPROJECT=My Agents"
	for variables, want := range map[string]string{
		github:                           "https://g.example/a/b/actions/runs/7",
		github + ",GITHUB_RUN_ATTEMPT=2": "https://g.example/a/b/actions/runs/7/attempts/2",
		azure:                            "https://d.example/org/My%20Agents/_build/results?buildId=7",
		"CI_JOB_URL=https://l.example/7": "https://l.example/7",
		"CI=true":                        "none",
	} {
		run := CIRun(func(name string) (string, bool) {
			_, rest, set := strings.Cut(","+variables, ","+name+"=")
			value, _, _ := strings.Cut(rest, ",")
			return value, set
		})
		got := "none"
		if run != nil {
			got = run.URL
		}
		if got != want {
			t.Errorf("%s: got %s", variables, got)
		}
	}
}
