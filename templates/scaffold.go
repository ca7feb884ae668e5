package templates

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/knowledge"
	"github.com/agentops/agentops/sources/workspace"
)

// Scaffold says how to set up a project.
type Scaffold struct {
	Dir         string
	Force       bool // replace the files that are there
	Reconfigure bool // change the answers in the files that are there, and nothing else
	Answers
	AzdEnv    string
	LookupEnv func(name string) (string, bool)

	In  io.Reader // nil for no prompts
	Out io.Writer
}

// Init writes the files that a project lacks, and that fit its runner.
func Init(s Scaffold) (Outcome, error) {
	if err := s.check(); err != nil {
		return Outcome{}, err
	}
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return Outcome{}, err
	}
	project, err := openProject(s.Dir)
	if err != nil {
		return Outcome{}, err
	}
	defer project.close()
	w := writer{dir: project.dir}

	settings, err := s.openSettings(project.dir)
	if err != nil {
		return Outcome{}, err
	}
	stored, err := readAnswers(project.dir, settings)
	if err != nil && !s.Force {
		return Outcome{}, errors.Join(err, errors.New("fix that file, or replace it with --force"))
	}
	mayWriteProject := s.changes() || !w.exists(workspace.ProjectFile)
	if s.In != nil && mayWriteProject {
		if err := s.ask(project, stored); err != nil {
			return Outcome{}, err
		}
	}
	why := "--force replaces it"
	if !mayWriteProject {
		if s.Agent != "" && s.Agent != stored.Agent || s.Dataset != "" && s.Dataset != stored.Dataset {
			why = "its agent or dataset differs; --reconfigure changes those"
		}
		s.Agent, s.Dataset = "", ""
	}
	fit := s.fit(project, stored)
	w.Summary = fit.summary()

	if !mayWriteProject {
		w.keep(workspace.ProjectFile, why)
	} else if err := s.writeProject(&w, fit, stored); err != nil {
		return w.Outcome, err
	}
	if err := s.writeStarters(&w, fit, stored); err != nil {
		return w.Outcome, err
	}
	if err := settings.save(&w, s.Answers, s.changes()); err != nil {
		return w.Outcome, err
	}
	w.Next = s.advice(project.dir, fit)
	return w.Outcome, nil
}

func (s Scaffold) changes() bool { return s.Force || s.Reconfigure }

func (s Scaffold) writeProject(w *writer, fit fit, stored Answers) error {
	const name = workspace.ProjectFile
	if s.Force || !w.exists(name) || fit.Agent == stored.Agent && fit.Dataset == stored.Dataset {
		return w.starter(name, name, fit, s.Force)
	}
	data, err := files.ReadText(w.dir.FS(), name)
	if err != nil {
		return err
	}
	content := string(data)
	if fit.Agent != "" {
		content = setLine(content, "agent", ":", " "+strconv.Quote(fit.Agent))
	}
	if fit.Dataset != "" {
		content = setLine(content, "dataset", ":", " "+strconv.Quote(fit.Dataset))
	}
	root, err := yamldoc.Parse(name, []byte(content))
	if err != nil || yamldoc.Text(yamldoc.Get(root, "agent")) != fit.Agent {
		return errors.New(name + ": agent and dataset are not each on a line of their own; change them by hand")
	}
	return w.write(updated, name, content)
}

func (s Scaffold) writeStarters(w *writer, fit fit, stored Answers) error {
	// A dataset of the user's and the root's ignore rules were never ours, so --force spares them. A dataset that the
	// project already names may be absent because something else fetches it.
	isLocal := filepath.IsLocal(fit.Dataset) && !strings.Contains(fit.Dataset, "://")
	isNew := isLocal && fit.Dataset != stored.Dataset && !w.exists(fit.Dataset)
	for _, file := range []struct {
		from, to string
		wanted   bool
	}{
		{"agent.yaml", analyzer.ConfigFile, true},
		{"waf-checklist.csv", knowledge.ChecklistFile, fit.Azure},
		{"state.gitignore", ".agentops/.gitignore", true},
		{"smoke.jsonl", fit.Dataset, fit.ForAgentOps() && (fit.Dataset == starterDataset || isNew)},
		{"root.gitignore", ".gitignore", !w.exists(".gitignore")},
	} {
		if !file.wanted {
			continue
		}
		if err := w.starter(file.from, file.to, fit, s.Force); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) starter(from, to string, fit fit, force bool) error {
	content, err := render(from, fit, "starter/"+from)
	if err != nil {
		return err
	}
	return w.create(to, content, force)
}

// advice starts with a command that works as it is shown.
func (s Scaffold) advice(dir *files.Dir, fit fit) []string {
	var steps []string
	if filepath.Clean(s.Dir) != "." {
		steps = append(steps, "Go to "+s.Dir+".")
	}
	eval := fit.Eval
	switch {
	case fit.ForAgentOps():
		steps = append(steps, "See what Doctor makes of the project: agentops doctor")
		if fit.Agent == starterAgent {
			steps = append(steps, "Name your agent in "+workspace.ProjectFile+".")
		}
		steps = append(steps, "Put questions that your users ask in "+fit.Dataset+", and sign in with az login.")
	case fit.Todo != "":
		steps = append(steps, "See what Doctor makes of the project: agentops doctor", fit.Todo)
	case eval == "":
		eval = "YOUR_COMMAND"
		steps = append(steps, "See what Doctor makes of the project: agentops doctor",
			"Have your eval write into .agentops/results: a table with a row for each case, JUnit XML, or a "+
				"runner's file.")
	}
	generate := "agentops workflow generate --kinds pr,doctor --doctor-source GIT_URL"
	if fit.Eval == "" {
		generate += ` --eval "` + eval + `"`
	}
	steps = append(steps,
		`Run the eval a few times, as the baseline: agentops baseline record --eval "`+eval+`"`,
		"Gate pull requests and nights, with the URL of your Git repository of Doctor: "+generate,
	)
	rules, _ := files.ReadText(dir.FS(), ".gitignore") // one that cannot be read is not known to ignore anything
	if fit.Azure && !strings.Contains(string(rules), ".env") {
		steps = append(steps, "Add .env and .azure/ to your .gitignore, which init never changes.")
	}
	return steps
}
