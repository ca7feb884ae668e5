package templates

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agentops/agentops/internal/redact"
)

const (
	github      = "github"
	azureDevOps = "azure-devops"

	auto        = "auto"
	azd         = "azd"
	promptAgent = "prompt-agent"
	placeholder = "placeholder"
)

// Workflows says which pipelines to generate. Its words are as the user typed them.
type Workflows struct {
	Dir        string
	Force      bool
	Platform   string
	Kinds      []string
	DeployMode string
	Gate       string // the floor of the pull request
	Eval       string // empty for the command that the project's files show
	Azure      *bool  // nil to go by the project's files

	// At most one of these says where Doctor comes from. With neither, a variable does.
	DoctorURL    string
	DoctorSource string // a Git URL, which may end in #COMMIT
	OwnCommit    string // of this binary, if it knows
}

// Generate writes the pipelines.
func Generate(request Workflows) (Outcome, error) {
	if err := request.normalize(); err != nil {
		return Outcome{}, err
	}
	project, err := openProject(request.Dir)
	if err != nil {
		return Outcome{}, err
	}
	defer project.close()
	plan, err := newPlan(request, project)
	if err != nil {
		return Outcome{}, err
	}
	w := writer{dir: project.root}
	for _, kind := range plan.Kinds {
		p := pipeline{plan: plan, kind: kind}
		content, err := p.render()
		if err != nil {
			return w.Outcome, err
		}
		if err := w.create(p.file(), content, plan.Force); err != nil {
			return w.Outcome, err
		}
	}
	steps, err := plan.render("next.txt", plan)
	w.Next = strings.Split(strings.TrimSpace(steps), "\n")
	return w.Outcome, err
}

func (r *Workflows) normalize() error {
	return errors.Join(
		choose("--platform", &r.Platform, github, azureDevOps),
		choose("--deploy-mode", &r.DeployMode, auto, azd, promptAgent, placeholder),
		choose("--doctor-gate", &r.Gate, "critical", "warning", "none"),
		r.normalizeKinds(),
		r.checkEval(),
		r.checkDoctor(),
	)
}

// choose puts a flag's value in its usual spelling, and checks it.
func choose(flag string, value *string, choices ...string) error {
	*value = strings.ToLower(strings.TrimSpace(*value))
	if !slices.Contains(choices, *value) {
		return fmt.Errorf("%s: %q is not one of %s", flag, *value, strings.Join(choices, ", "))
	}
	return nil
}

func (r *Workflows) normalizeKinds() error {
	var kinds []string
	var faults []error
	for _, kind := range r.Kinds {
		if strings.TrimSpace(kind) == "" {
			continue
		}
		faults = append(faults, choose("--kinds", &kind, "pr", "doctor", "watchdog", "dev", "qa", "prod"))
		if kind == "watchdog" {
			kind = "doctor"
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return errors.New("--kinds is empty; name some of pr, doctor, dev, qa and prod")
	}
	r.Kinds = kinds
	return errors.Join(faults...)
}

// checkEval and checkDoctor never quote a value, which may hold a secret.
func (r *Workflows) checkEval() error {
	r.Eval = strings.TrimSpace(r.Eval)
	switch {
	case strings.ContainsFunc(r.Eval, unicode.IsControl):
		return errors.New("--eval takes one line; put a longer command in a script")
	case strings.Contains(r.Eval, "${{") || strings.HasPrefix(r.Eval, "$["):
		return errors.New("--eval is a shell command, and cannot hold an expression of the pipeline")
	case redact.HasSecret(r.Eval):
		return errors.New("--eval is committed, so it cannot hold a key or a password; pass those as " +
			"secrets, under env")
	}
	return nil
}

func (r *Workflows) checkDoctor() error {
	// Both addresses are committed, and sit in quotes inside an expression.
	isPlain := func(address string) bool {
		return !strings.ContainsAny(address, "?#'\"`${}\\ ") && !strings.ContainsFunc(address, unicode.IsControl)
	}
	address, commit := r.source()
	switch {
	case r.DoctorURL != "" && r.DoctorSource != "":
		return errors.New("give --doctor-source or --doctor-url, not both")
	case r.DoctorURL != "" && (!isHTTPS(r.DoctorURL) || !isPlain(r.DoctorURL)):
		return errors.New("--doctor-url must be a plain https URL; " +
			"keep one with a token in the variable AGENTOPS_DOCTOR_URL")
	case r.DoctorSource == "":
		return nil
	case !isGitAddress(address) || !isPlain(address):
		return errors.New("--doctor-source must be the https, ssh or file URL of a Git repository, with no token in it")
	case commit != "" && !regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`).MatchString(commit):
		return errors.New("--doctor-source: what follows # must be a commit's whole id, since a name can be moved")
	}
	return nil
}

// source returns the repository that Doctor is built from, and the commit, which is empty if none is known.
func (r *Workflows) source() (address, commit string) {
	address, commit, _ = strings.Cut(strings.TrimSpace(r.DoctorSource), "#")
	return address, strings.ToLower(cmp.Or(commit, r.OwnCommit))
}

func isGitAddress(address string) bool {
	if strings.HasPrefix(address, "git@") {
		return strings.Contains(address, ":")
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	_, hasPassword := parsed.User.Password()
	return isHTTPS(address) || parsed.Scheme == "ssh" && !hasPassword || parsed.Scheme == "file" && parsed.User == nil
}
