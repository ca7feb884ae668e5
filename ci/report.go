package ci

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/agentops/agentops/internal/files"
)

// The files of the report folder that these steps read and write.
const (
	notesFile   = "notes.md"
	commentFile = "comment.md"
	summaryFile = "summary.md"
)

func (j *Job) commentMarker() string { return Marker("doctor", j.folder) }

// Report writes the job's summary. Given a token, it also keeps the pull request's one comment up to date.
func (j *Job) Report(ctx context.Context) error {
	summary := j.summary()
	if err := os.WriteFile(j.reportFile(summaryFile), []byte(summary), 0o666); err != nil {
		return err
	}
	for _, name := range []string{notesFile, commentFile} {
		if err := os.Remove(j.reportFile(name)); err != nil && !files.Absent(err) {
			return err
		}
	}
	var commentErr error
	if j.gitHub {
		if err := appendTo(j.getenv("GITHUB_STEP_SUMMARY"), summary); err != nil {
			return err
		}
		if j.getenv("GH_TOKEN") != "" {
			commentErr = j.commentOnGitHub(ctx, summary)
		}
	} else {
		fmt.Fprintln(j.log, "##vso[task.uploadsummary]"+j.reportFile(summaryFile))
		if j.getenv("SYSTEM_ACCESSTOKEN") != "" {
			commentErr = j.commentOnAzureRepos(ctx, summary)
		}
	}
	if commentErr != nil { // the verdict does not hang on a comment
		j.warn(fmt.Errorf("cannot comment on the pull request: %w", commentErr))
	}
	return nil
}

func (j *Job) summary() string {
	verdict := cmp.Or(
		readOptional(j.reportFile("evidence.md")),
		readOptional(j.reportFile(commentFile)),
		"**Doctor did not finish, so nothing was checked.** The log of the first failed step says why.",
	)
	verdict = strings.TrimSpace(strings.TrimPrefix(verdict, Marker("doctor", "")))
	return j.commentMarker() + "\n\n" + readOptional(j.reportFile(notesFile)) + verdict + "\n"
}
