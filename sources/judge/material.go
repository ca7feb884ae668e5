package judge

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/workspace"
)

// Limits in characters. A longer text is not judged at all, but a dataset is only ever sampled.
const (
	longestText  = 100_000
	longestRow   = 4_000
	agentExcerpt = 800
)

// subjects is all that one question is asked about.
type subjects struct {
	list             []subject
	notAsked, unread string
}

// subject is a prompt, a dataset or the like, and what the judge is shown of it.
type subject struct {
	about sources.Opinion
	shown userMessage
}

// userMessage is what the judge is shown. It is JSON, so that no text can pass for the end of the material.
type userMessage struct {
	Name         string   `json:"agent_name,omitempty"`
	Model        string   `json:"model,omitempty"`
	Instructions string   `json:"instructions,omitempty"`
	Evaluators   []string `json:"evaluators,omitempty"`
	Bundle       string   `json:"evaluator_bundle,omitempty"`
	Rows         []string `json:"dataset_rows,omitempty"`
	Specs        string   `json:"specs,omitempty"`
	Paths        []string `json:"file_paths,omitempty"`
}

func (s userMessage) encode() string {
	encoded, _ := json.Marshal(s, jsontext.AllowInvalidUTF8(true)) // it holds only strings
	return string(encoded)
}

// material gathers subjects, each text redacted as it is taken in.
type material struct {
	Request
	signal *sources.Judge

	readPrompts, readDataset func() subjects // several questions share these
}

func newMaterial(r Request, signal *sources.Judge) *material {
	m := &material{Request: r, signal: signal}
	m.readPrompts, m.readDataset = sync.OnceValue(m.findPrompts), sync.OnceValue(m.sampleDataset)
	return m
}

func (m *material) prompts() subjects { return m.readPrompts() }
func (m *material) dataset() subjects { return m.readDataset() }

// findPrompts puts the project's own prompts first, since time may run out in a project with many agents.
func (m *material) findPrompts() subjects {
	agents, project := m.Agents(), m.Workspace.Project
	found := subjects{
		unread: agents.Unread, notAsked: "there is no prompt_file, and no Foundry agent with instructions",
	}
	add := func(about sources.Opinion, name, model string, instructions sources.Read[string]) {
		switch {
		case instructions.Unread != "":
			found.unread = cmp.Or(found.unread, instructions.Unread)
		case utf8.RuneCountInString(instructions.Value) > longestText:
			found.unread = cmp.Or(found.unread, tooLong(about.Subject))
		case strings.TrimSpace(instructions.Value) != "":
			found.list = append(found.list, subject{about, userMessage{
				Name: redact.String(name), Model: redact.String(model), Instructions: redact.String(instructions.Value),
			}})
		}
	}
	addAgents := func(own bool) {
		for _, agent := range agents.Value {
			if (agent.Name == project.Agent.Name) == own {
				add(sources.Opinion{Subject: agent.Label(), AgentID: agent.ID}, agent.Name, agent.Model,
					agent.Instructions)
			}
		}
	}
	addAgents(true)
	if file := project.PromptFile; file != "" {
		content, err := readText(m.Dir, file)
		prompt := sources.Read[string]{Value: content}
		if err != nil {
			prompt.Unread = "prompt_file could not be read: " + err.Error()
		}
		add(aboutFile(file), project.Agent.Name, "", prompt)
	}
	addAgents(false)
	return found
}

func aboutFile(file string) sources.Opinion {
	return sources.Opinion{Subject: file, At: sources.Location{File: file}}
}

func tooLong(subject string) string {
	return fmt.Sprintf("%s is longer than the judge's limit of %d characters", subject, longestText)
}

// sampleDataset takes the first rows of the configured dataset, and then of the others.
func (m *material) sampleDataset() subjects {
	found := subjects{unread: m.Workspace.DataFiles.Unread, notAsked: "the workspace has no dataset with rows"}
	names := m.Workspace.DataFiles.Value
	if own := m.Workspace.Project.Dataset; strings.Contains(own, "://") {
		found.unread = "the dataset is remote, and Doctor does not download it"
	} else if own != "" {
		names = slices.Concat([]string{own},
			slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == own }))
	}
	var rows, sampled []string
	for _, name := range names {
		more, err := firstRows(m.Dir, name, m.Config.MaxDatasetRows-len(rows))
		if err != nil {
			found.unread = cmp.Or(found.unread, "a dataset could not be read: "+err.Error())
		}
		if len(more) > 0 {
			rows, sampled = append(rows, more...), append(sampled, name)
		}
		if len(rows) == m.Config.MaxDatasetRows {
			break
		}
	}
	if len(rows) > 0 {
		about := aboutFile(sampled[0])
		about.Subject, about.Rows = text.List(sampled), len(rows)
		found.list = []subject{{about, userMessage{Rows: rows}}}
	}
	return found
}

func firstRows(dir *files.Dir, name string, most int) ([]string, error) {
	file, err := files.Open(dir.FS(), name, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(files.Text(file))
	lines.Buffer(nil, files.MaxWhole)
	var rows []string
	for len(rows) < most && lines.Scan() {
		if row := strings.TrimSpace(lines.Text()); row != "" {
			rows = append(rows, text.Excerpt(row, longestRow))
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := refuseSecrets(dir, name, strings.Join(rows, "\n")); err != nil {
		return nil, err
	}
	return rows, nil
}

// evaluators pairs those of agentops.yaml, and those of the first bundle, with what the agent is for.
func (m *material) evaluators() subjects {
	prompts, project := m.prompts(), m.Workspace.Project
	if len(prompts.list) == 0 {
		return prompts
	}
	agent := prompts.list[0].shown
	agent.Instructions = text.Excerpt(agent.Instructions, agentExcerpt)
	found := subjects{
		unread: m.Workspace.Bundles.Unread, notAsked: "there is no agentops.yaml and no bundle to name evaluators",
	}
	if !project.Empty {
		evaluators := workspace.Evaluators(m.Dir.FS(), project)
		found.unread = cmp.Or(found.unread, evaluators.Unread)
		if evaluators.Unread == "" && len(evaluators.Value) > 0 {
			listed := agent
			listed.Evaluators = redactAll(evaluators.Value)
			found.list = append(found.list, subject{aboutFile(workspace.ProjectFile), listed})
		}
	}
	if bundles := m.Workspace.Bundles.Value; len(bundles) > 0 {
		if err := refuseSecrets(m.Dir, bundles[0].File, bundles[0].Text); err != nil {
			found.unread = err.Error()
		} else if utf8.RuneCountInString(bundles[0].Text) > longestText {
			found.unread = tooLong(bundles[0].File)
		} else {
			agent.Bundle = redact.String(bundles[0].Text)
			found.list = append(found.list, subject{aboutFile(bundles[0].File), agent})
		}
	}
	return found
}

func redactAll(texts []string) []string {
	redacted := make([]string, len(texts))
	for i, s := range texts {
		redacted[i] = redact.String(s)
	}
	return redacted
}
