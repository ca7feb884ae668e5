package templates

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources/foundry"
	"github.com/agentops/agentops/sources/workspace"
)

// Answers are what init needs to know. Each may be empty.
type Answers struct {
	Agent            string
	Dataset          string
	ProjectEndpoint  string
	ConnectionString string // a secret, so never asked for or shown
}

func readAnswers(dir *files.Dir, settings settings) (Answers, error) {
	stored := Answers{ProjectEndpoint: settings.value(foundry.EndpointVariable)}
	data, err := files.ReadText(dir.FS(), workspace.ProjectFile)
	if files.Absent(err) {
		return stored, nil
	}
	if err != nil {
		return stored, err
	}
	root, err := yamldoc.Parse(workspace.ProjectFile, data)
	stored.Agent = yamldoc.Text(yamldoc.Get(root, "agent"))
	stored.Dataset = yamldoc.Text(yamldoc.Get(root, "dataset"))
	return stored, err
}

// check trims the answers. Its errors never quote one, since it may be a secret pasted in the wrong place.
func (a *Answers) check() error {
	for _, answer := range []*string{&a.Agent, &a.Dataset, &a.ProjectEndpoint, &a.ConnectionString} {
		*answer = strings.TrimSpace(*answer)
		if strings.ContainsFunc(*answer, unicode.IsControl) {
			return errors.New("an answer holds a line break or a control character")
		}
	}
	switch {
	case redact.HasSecret(a.Agent) || redact.HasSecret(a.Dataset):
		return errors.New("the agent and the dataset are committed in agentops.yaml, " +
			"so they cannot hold a key or a password")
	case a.ProjectEndpoint != "" && !isHTTPS(a.ProjectEndpoint):
		return errors.New("the project endpoint must look like " +
			"https://ACCOUNT.services.ai.azure.com/api/projects/PROJECT")
	case strings.Contains(a.ProjectEndpoint+a.ConnectionString, "'"):
		return errors.New("the project endpoint and the connection string cannot hold a quote")
	}
	return nil
}

func isHTTPS(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Scheme == "https" && parsed.Host != "" && parsed.User == nil
}

// question asks for an answer until it gets one that can be used, unless a flag has given it.
func (a *Answers) question(lines *bufio.Scanner, out io.Writer, words, usual string, answer *string) error {
	if *answer != "" {
		return nil
	}
	usual = cmp.Or(usual, "none")
	for {
		fmt.Fprintf(out, "%s [%s]: ", words, text.Line(usual))
		if !lines.Scan() {
			return errors.New("the input ended, so nothing was written; --no-prompt takes the defaults")
		}
		*answer = strings.TrimSpace(lines.Text())
		if *answer == usual {
			*answer = ""
		}
		err := a.check()
		if err == nil {
			return nil
		}
		fmt.Fprintln(out, " ", err)
	}
}

// ask puts only the questions that matter to the project, as it looks after each answer.
func (s *Scaffold) ask(project project, stored Answers) error {
	lines := bufio.NewScanner(s.In)
	if fit := s.fit(project, stored); fit.Runner == "" || fit.Azure || fit.Agent != "" {
		const words = "Agent (NAME:VERSION in Foundry, a URL or model:DEPLOYMENT)"
		if err := s.question(lines, s.Out, words, fit.Agent, &s.Agent); err != nil {
			return err
		}
	}
	if fit := s.fit(project, stored); fit.Dataset != "" {
		if err := s.question(lines, s.Out, "Dataset", fit.Dataset, &s.Dataset); err != nil {
			return err
		}
	}
	if s.fit(project, stored).Azure {
		return s.question(lines, s.Out, "Foundry project endpoint", stored.ProjectEndpoint, &s.ProjectEndpoint)
	}
	return nil
}
