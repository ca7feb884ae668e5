// Package demo writes a sample project in which a prompt edit breaks one topic, while the agent still meets its
// thresholds. Its runs are made up: no model is called.
package demo

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/results"
	"github.com/agentops/agentops/templates"
)

//go:embed all:project
var embedded embed.FS

const (
	promptFile = "prompt.md"
	goodLine   = "Check the policy before you promise a refund."
	badLine    = "Keep customers happy, and settle refunds fast."
)

// Write fills an empty folder with the project, its pipelines, and a good eval run on each of the last few days.
// It returns the paths of those runs.
func Write(dir *files.Dir, now time.Time) (runs []string, err error) {
	const nights = 4
	project, err := fs.Sub(embedded, "project")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir.Path, project); err != nil {
		return nil, fmt.Errorf("cannot write the sample project: %w", err)
	}
	_, err = templates.Generate(templates.Workflows{
		Dir: dir.Path, Platform: "github", Kinds: []string{"pr", "doctor", "prod"}, DeployMode: "placeholder",
		Gate: "critical",
	})
	if err != nil {
		return nil, err
	}
	for night := range nights {
		name, err := writeRun(dir, now.AddDate(0, 0, night-nights), false)
		if err != nil {
			return nil, err
		}
		runs = append(runs, dir.Abs(name))
	}
	return runs, nil
}

// EditPrompt changes a line of the prompt, and adds the run that comes of it.
func EditPrompt(dir *files.Dir, now time.Time) error {
	prompt, err := files.Read(dir.FS(), promptFile)
	if err != nil {
		return err
	}
	if err := dir.Write(promptFile, bytes.Replace(prompt, []byte(goodLine), []byte(badLine), 1)); err != nil {
		return err
	}
	_, err = writeRun(dir, now, true)
	return err
}

func writeRun(dir *files.Dir, finished time.Time, edited bool) (name string, err error) {
	finished = finished.UTC().Truncate(time.Second)
	data, err := runFile(finished, edited)
	if err != nil {
		return "", err
	}
	name = path.Join(results.DefaultConfig().Path, finished.Format("2006-01-02T15-04-05Z"), "results.json")
	return name, dir.Write(name, data)
}
