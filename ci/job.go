// Package ci is the steps around Doctor in a pipeline: what is done before the eval, and who is told afterwards. The
// generated pipelines call it through "agentops ci". It decides nothing about the agent.
package ci

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/agentops/agentops/internal/text"
)

// AcceptLabel is the label with which a maintainer accepts a pull request's changes to the gate.
const AcceptLabel = "accept-gate-changes"

// Job is a job of GitHub Actions or Azure Pipelines. The workspace is the current folder.
type Job struct {
	getenv func(name string) string
	log    io.Writer
	folder string // the workspace's slash path in its repository; empty at the root
	temp   string // outside the checkout, so that no committed file can pass for a report
	gitHub bool
}

// Open finds the job that this process is a step of.
func Open(getenv func(name string) string, log io.Writer, folder string) (*Job, error) {
	temp := cmp.Or(getenv("RUNNER_TEMP"), getenv("AGENT_TEMPDIRECTORY"))
	if temp == "" {
		return nil, errors.New("'agentops ci' runs only in a job of GitHub Actions or Azure Pipelines")
	}
	folder = filepath.ToSlash(filepath.Clean(folder))
	if folder == "." {
		folder = ""
	}
	j := &Job{getenv: getenv, log: log, folder: folder, temp: temp, gitHub: getenv("RUNNER_TEMP") != ""}
	return j, os.MkdirAll(j.reportFile(""), 0o777)
}

// Marker starts a comment or an issue, so that the next run finds it. Each agent of a repository has its own.
func Marker(kind, folder string) string { return "<!-- agentops-" + kind + Of(folder) + " -->" }

// Of sets the names of an agent in a subfolder apart from another's.
func Of(folder string) string {
	if folder == "" {
		return ""
	}
	return " (" + folder + ")"
}

func (j *Job) reportFile(name string) string { return filepath.Join(j.temp, "report", name) }

// note adds a paragraph to the top of the summary.
func (j *Job) note(markdown string) error { return appendTo(j.reportFile(notesFile), markdown+"\n\n") }

// warn shows a failure that must not change the job's verdict.
func (j *Job) warn(err error) {
	command := "##vso[task.logissue type=warning]"
	if j.gitHub {
		command = "::warning::"
	}
	fmt.Fprintln(j.log, command+text.Line(err.Error()))
}

func appendTo(name, content string) error {
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// readOptional returns "" for a file that an earlier step did not get to write.
func readOptional(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}
