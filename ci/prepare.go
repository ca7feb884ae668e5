package ci

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
)

const (
	resultsFolder = ".agentops/results"
	cacheFolder   = ".agentops/cache"
)

// Prepare runs before any code of the checkout does. On GitHub its step has the outputs has-secrets and accepted.
func (j *Job) Prepare(ctx context.Context) error {
	if err := j.checkFolder(); err != nil {
		return err
	}
	if err := clearWorkspace(); err != nil {
		return err
	}
	if !j.gitHub {
		return j.noteSecrets(!j.isAzureFork())
	}
	event, err := j.gitHubEvent()
	if err != nil {
		return err
	}
	accepted, err := j.readLabel(ctx, event)
	if err != nil {
		return fmt.Errorf("cannot tell who added the label %s: %w", AcceptLabel, err)
	}
	hasSecrets := j.hasSecrets(event)
	outputs := fmt.Sprintf("has-secrets=%t\naccepted=%t\n", hasSecrets, accepted)
	return errors.Join(j.noteSecrets(hasSecrets), appendTo(j.getenv("GITHUB_OUTPUT"), outputs))
}

// checkFolder refuses a link in place of the workspace: where it leads, the base has no gate.
func (j *Job) checkFolder() error {
	dir, err := files.OpenDir(".")
	if err != nil {
		return err
	}
	defer dir.Close()
	if j.folder != "" && dir.Path != filepath.Join(checkout.Root(dir.Path), j.folder) {
		return fmt.Errorf("%s must be a folder, not a link", j.folder)
	}
	return nil
}

// clearWorkspace keeps runs and judge's verdicts that were committed or left behind from counting.
func clearWorkspace() error {
	workspace, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer workspace.Close()
	return errors.Join(
		workspace.RemoveAll(resultsFolder), workspace.RemoveAll(cacheFolder), workspace.MkdirAll(resultsFolder, 0o777))
}

func (j *Job) noteSecrets(hasSecrets bool) error {
	if hasSecrets {
		return nil
	}
	return j.note("**The agent was not evaluated.** This pull request gets no secrets, so only its files are " +
		"checked. To evaluate it, a maintainer pushes it to a branch of this repository.")
}
