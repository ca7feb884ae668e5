// Package demo plays guard's pool example for real, in a new folder that it leaves behind to be explored.
package demo

import (
	"cmp"
	"context"
	"crypto/ed25519"
	_ "embed"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/agentops/agentops/guard"
	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/candidate"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/report"
)

//go:embed policy.yaml
var policyText string

const target = "db-pool-prod"

// player tells the story to w as it happens.
type player struct {
	w             io.Writer
	person, agent guard.Guard
	key           string
}

// Play returns the outcome of the apply that is undone, with the exit code 0 of a demo that did what it should.
func Play(ctx context.Context, w io.Writer) (*guard.Outcome, error) {
	folder, err := os.MkdirTemp("", "guard-demo-")
	if err != nil {
		return nil, err
	}
	p := &player{w: w, key: filepath.Join(folder, "key")}
	p.person = guard.Guard{
		Dir:    filepath.Join(folder, guard.DefaultDir),
		Getenv: func(string) string { return "" },
		Clock:  guard.SystemClock{},
	}
	p.agent = p.person
	p.agent.Agent = "ops-assistant"
	if err := p.setUp(); err != nil {
		return nil, err
	}

	fmt.Fprintln(w, "A policy lets an agent size a connection pool, now at 32, between 8 and 64.")
	fmt.Fprintln(w, "Neither knows that the database silently caps the pool at 56.")
	if _, err := p.propose(ctx, "1. The agent asks for 200, which the policy refuses.", 200); err != nil {
		return nil, err
	}
	capped, err := p.propose(ctx, "2. It asks for 60, which needs a person.", 60)
	if err != nil {
		return nil, err
	}
	undone, err := p.approveAndApply(ctx, capped)
	if err != nil {
		return nil, err
	}
	waiting, err := p.propose(ctx, "3. It asks for 48, which now waits for you.", 48)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(w, `
The demo's folder is kept. To go on:

  cd %s
  agentops cockpit                  # its Guard page has all three candidates
  agentops guard show
  agentops guard approve %s --key key
  agentops guard apply %[2]s
`, guard.ShellWord(folder), waiting)
	undone.ExitCode, undone.Message = 0, "The demo's folder is kept: "+folder
	return undone, nil
}

// setUp writes the database, its policy and a throwaway key.
func (p *player) setUp() error {
	_, initErr := p.person.Init("")
	program, programErr := os.Executable()
	public, private, keyErr := ed25519.GenerateKey(nil)
	block, privateErr := ssh.MarshalPrivateKey(private, "")
	listed, publicErr := ssh.NewPublicKey(public)
	if err := cmp.Or(initErr, programErr, keyErr, privateErr, publicErr); err != nil {
		return err
	}
	inGuard := func(name string) string { return filepath.Join(p.person.Dir, name) }
	database := inGuard("control/database.json")
	argv := strings.Trim(document.Of([]string{program, "guard", DatabaseCommand, database}).String(), "[]")
	signer := "dba@example.com " + string(ssh.MarshalAuthorizedKey(listed))
	return cmp.Or(
		os.WriteFile(p.key, pem.EncodeToMemory(block), 0o600),
		os.WriteFile(database, stateOf(32), 0o600),
		os.WriteFile(inGuard(approval.SignersFile), []byte(signer), 0o600),
		os.WriteFile(inGuard("policy/db-pool.yaml"), []byte(strings.ReplaceAll(policyText, "DATABASE", argv)), 0o600),
	)
}

// propose makes the short proposal that an agent makes over MCP, and returns the candidate's id.
func (p *player) propose(ctx context.Context, caption string, size int) (string, error) {
	shown, err := p.agent.Show(ctx, target, "")
	if err != nil {
		return "", err
	}
	now := p.agent.Clock.Now().UTC()
	window := now.Add(-10*time.Minute).Format(time.RFC3339) + "/" + now.Format(time.RFC3339)
	fmt.Fprintf(p.w, "\n%s The pool reads %s.\n\n", caption, shown.State.At("/pool_max"))
	outcome, err := p.agent.Propose(ctx, guard.Input{Short: &guard.ShortProposal{
		Target: target, Hash: shown.Hash, Ticket: "CHG-1001",
		Change: []document.Op{{Path: "/pool_max", Value: document.Of(size)}},
		Reason: fmt.Sprintf("Grow the pool to %d, since requests wait", size),
		Evidence: []candidate.Evidence{
			{Kind: "metric", SourceID: "pool-waits", Claim: "Requests wait for a connection", Window: window},
			{Kind: "runbook", SourceID: "pool-sizing", Claim: "Grow the pool when waits rise"},
		},
	}})
	if err != nil {
		return "", err
	}
	return outcome.CandidateID, p.tell(outcome)
}

func (p *player) approveAndApply(ctx context.Context, id string) (*guard.Outcome, error) {
	fmt.Fprintf(p.w, "\n$ agentops guard approve %s --key key\n", id)
	confirm := func(review *guard.Review) bool { return report.Review(p.w, review) == nil }
	if _, err := p.person.Approve(ctx, id, approval.Apply, guard.Signing{Key: p.key, Confirm: confirm}); err != nil {
		return nil, err
	}
	fmt.Fprintf(p.w, "\n$ agentops guard apply %s\n", id)
	outcome, err := p.person.Apply(ctx, guard.Input{ID: id})
	if err != nil {
		return nil, err
	}
	return outcome, p.tell(outcome)
}

// tell leaves out the next step, which the demo takes itself.
func (p *player) tell(outcome *guard.Outcome) error {
	outcome.Next = ""
	return report.Text(p.w, outcome)
}
