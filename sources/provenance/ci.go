package provenance

import (
	"net/url"
	"strings"

	"github.com/agentops/agentops/sources"
)

// CIRun returns the CI run that a process's environment tells of, or nil.
func CIRun(lookup func(name string) (string, bool)) *sources.CIRun {
	env := func(name string) string {
		value, _ := lookup(name)
		return value
	}
	if id := env("GITHUB_RUN_ID"); id != "" {
		run := &sources.CIRun{System: "GitHub Actions", ID: id}
		if server, repository := env("GITHUB_SERVER_URL"), env("GITHUB_REPOSITORY"); server != "" && repository != "" {
			run.URL = server + "/" + repository + "/actions/runs/" + id
		}
		if attempt := env("GITHUB_RUN_ATTEMPT"); attempt != "" && run.URL != "" {
			run.URL += "/attempts/" + attempt
		}
		return run
	}
	if id, organization := env("BUILD_BUILDID"), env("SYSTEM_COLLECTIONURI"); id != "" && organization != "" {
		project := strings.TrimSuffix(organization, "/") + "/" + url.PathEscape(env("SYSTEM_TEAMPROJECT"))
		return &sources.CIRun{System: "Azure Pipelines", ID: id, URL: project + "/_build/results?buildId=" + id}
	}
	for _, other := range []struct{ system, id, address string }{
		{"GitLab CI", "CI_JOB_ID", "CI_JOB_URL"},
		{"CircleCI", "CIRCLE_BUILD_NUM", "CIRCLE_BUILD_URL"},
		{"Buildkite", "BUILDKITE_BUILD_NUMBER", "BUILDKITE_BUILD_URL"},
		{"Jenkins", "BUILD_NUMBER", "BUILD_URL"},
	} {
		if address := env(other.address); address != "" {
			return &sources.CIRun{System: other.system, ID: env(other.id), URL: address}
		}
	}
	return nil
}
