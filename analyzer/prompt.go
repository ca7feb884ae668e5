package analyzer

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentops/agentops/analyzer/diagnosis"
	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/sources/results"
)

// prompts finds the prompt on both sides of a diagnosis: in the runs, or else in prompt_file.
func (a *analysis) prompts(ctx context.Context, draft *diagnosis.Draft, file string) diagnosis.Prompts {
	earlier, run := draft.Sides()
	switch {
	case earlier == nil:
		return diagnosis.Prompts{}
	case file == "" || !takesPromptFile(run):
		return diagnosis.Prompts{Before: earlier.Setup.Prompt, After: run.Setup.Prompt}
	}
	prompts := diagnosis.Prompts{Before: earlier.Setup.Prompt, After: a.presentPrompt(file), File: file}
	if prompts.After != "" && a.wasEditedAfter(file, run) {
		prompts.After = a.promptThen(ctx, run, file)
	}
	if prompts.Before == "" && prompts.After != "" && draft.ShowsCases() { // Git is slow to start
		prompts.Before = a.promptThen(ctx, earlier, file)
	}
	return prompts
}

// wasEditedAfter reports whether a file is too new for a run to have used it. The run's own file has to be older as
// well, since a checkout makes everything new.
func (a *analysis) wasEditedAfter(file string, run *evals.Run) bool {
	const oneCheckout = time.Minute
	info, err := fs.Stat(a.tree.FS, file)
	if err != nil || run.Fresh || run.WrittenAt.IsZero() {
		return false
	}
	return info.ModTime().Sub(run.WrittenAt) > oneCheckout
}

// promptThen is prompt_file as Git had it at the time of a run. It is empty if Git cannot tell.
func (a *analysis) promptThen(ctx context.Context, run *evals.Run, file string) string {
	then := a.treeOf(ctx, run)
	if then == nil {
		return ""
	}
	return readPrompt(then.FS, file)
}

// takesPromptFile is false for the runners whose files have the prompt that they sent, which is another text.
func takesPromptFile(run *evals.Run) bool {
	return run.Runner != "promptfoo" && run.Runner != "inspect"
}

// treeOf returns the workspace as an earlier run most likely saw it, or nil if Git cannot tell.
func (a *analysis) treeOf(ctx context.Context, run *evals.Run) *checkout.Tree {
	// A baseline is committed along with its prompt, which was often still uncommitted when it ran.
	if strings.HasPrefix(run.File, results.BaselineFolder+"/") {
		return cmp.Or(cmp.Or(a.base, a.tree).WhenCommitted(ctx, run.File), a.base)
	}
	if run.Stamp.Commit != "" {
		if stamped, err := a.tree.At(ctx, run.Stamp.Commit, a.options.Workspace); err == nil {
			return stamped
		}
	}
	if run.Time.IsZero() {
		return a.base
	}
	return cmp.Or(a.tree.AsOf(ctx, run.Time), a.base)
}

// presentPrompt reads prompt_file from the disk, where it may be a link to a file of secrets.
func (a *analysis) presentPrompt(name string) string {
	target, err := filepath.EvalSymlinks(a.dir.Abs(name))
	if err != nil || redact.IsSecretFile(filepath.ToSlash(target)) {
		return ""
	}
	return readPrompt(a.tree.FS, name)
}

// readPrompt is empty for a file that cannot be read, or must not be shown.
func readPrompt(workspace fs.FS, name string) string {
	content, err := files.ReadText(workspace, name)
	if err != nil || redact.IsSecretFile(name) || redact.IsEnvText(string(content)) {
		return ""
	}
	return string(content)
}
