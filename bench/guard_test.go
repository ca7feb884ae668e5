//go:build linux

package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/guard/receipt"
	"github.com/agentops/agentops/internal/sshsign"
)

const guardLog = ".agentops/guard/" + receipt.File

// BenchmarkGuard has a loopback target that settles at once, so nearly all of the CPU time is guard's own.
func BenchmarkGuard(b *testing.B) {
	for _, size := range []struct{ receipts, rules int }{{0, 0}, {100_000, 0}, {0, 8_000}, {0, 80_000}} {
		b.Run(fmt.Sprintf("receipts=%d,rules=%d", size.receipts, size.rules), func(b *testing.B) {
			pool := newPool(b, size.rules)
			pool.fillLog(size.receipts)
			pool.run(binary, "guard approve --policy db-pool --key key", nil)
			pool.candidate("new", "standing")
			pool.timeAfresh("propose", "guard propose candidate.yaml")
			pool.timeAfresh("apply", "guard apply candidate.yaml")
			pool.timeAfresh("doctor", "doctor --severity-fail none")
		})
	}
}

// pool is the demo's target, with firewall rules of 50 bytes each to give its state a size.
type pool struct {
	project
	rules int
	size  atomic.Int64
}

func newPool(b *testing.B, rules int) *pool {
	p := &pool{project: newProject(b, b.TempDir()), rules: rules}
	p.size.Store(32)
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			p.size.Store(60)
		} else {
			p.state(w)
		}
	}))
	b.Cleanup(target.Close)
	p.check(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(p.root, "key")).Run())
	p.text(".agentops/guard/"+approval.SignersFile, "dba@example.com "+p.read(filepath.Join(p.root, "key.pub")))
	p.text(
		".agentops/guard/policy/pool.yaml",
		strings.NewReplacer("DATABASE", target.URL, "100ms", "1ns", "per: candidate", "per: policy").
			Replace(p.read("../guard/testdata/policy.yaml")),
	)
	return p
}

func (p *pool) read(file string) string {
	data, err := os.ReadFile(file)
	p.check(err)
	return string(data)
}

func (p *pool) state(w io.Writer) {
	fmt.Fprintf(w, `{"pool_max":%d,"rules":[`, p.size.Load())
	for i := range p.rules {
		fmt.Fprintf(w, `{"host":"a%05d.example.com","name":"r","on":true},`, i)
	}
	fmt.Fprint(w, `{}]}`)
}

func (p *pool) candidate(id, humanApproval string) {
	var state strings.Builder
	p.size.Store(32)
	p.state(&state)
	now := time.Now().Format(time.RFC3339)
	p.text("candidate.yaml", strings.NewReplacer(
		"HASH",
		document.HashBytes([]byte(state.String())),
		"WINDOW",
		now+"/"+now,
		"cand-0001",
		id,
		"required",
		humanApproval,
	).Replace(p.read("../guard/testdata/candidate.yaml")))
}

// fillLog has guard approve and apply one candidate, and repeats those receipts under other names.
func (p *pool) fillLog(receipts int) {
	if receipts == 0 {
		return
	}
	p.candidate("first", "standing")
	for _, line := range []string{
		"approve --policy db-pool --key key", "propose candidate.yaml", "approve first --key key", "apply first",
	} {
		p.run(binary, "guard "+line, nil)
	}
	var run []receipt.Row
	for line := range strings.Lines(p.read(filepath.Join(p.root, guardLog))) {
		var row receipt.Row
		p.check(json.Unmarshal([]byte(line), &row))
		if row.Trace != nil {
			run = append(run, row)
		}
	}
	key, err := sshsign.LoadKey(filepath.Join(p.root, "key"))
	p.check(err)
	firstHash, prev := run[0].CandidateHash, document.FormatHash([32]byte{})
	p.write(guardLog, func(w io.Writer) {
		for i := range (receipts/len(run) + 1) * len(run) {
			row, id := run[i%len(run)], fmt.Sprint("cand-", i/len(run))
			row.Seq, row.Prev, row.CandidateID, row.CandidateHash, row.IdempotencyKey = i+1, prev, id, document.Hash(
				id,
			), id
			if row.Event == receipt.OutputApproved {
				signed, err := receipt.Detail[approval.Signed](&row)
				p.check(err)
				signed.Text = strings.Replace(signed.Text, firstHash, row.CandidateHash, 1)
				signed.Signature, err = key.Sign([]byte(signed.Text), approval.Namespace)
				p.check(err)
				row = row.With(row.Event, signed)
			}
			line := document.Canonical(row)
			prev = document.HashBytes(line)
			fmt.Fprintf(w, "%s\n", line)
		}
	})
}

// timeAfresh puts the target and the log back after each run, and reports CPU time, which leaves out the disk syncs.
func (p *pool) timeAfresh(name, line string) {
	log, err := os.Stat(filepath.Join(p.root, guardLog))
	p.check(err)
	p.reset = func() {
		p.size.Store(32)
		p.check(os.Truncate(filepath.Join(p.root, guardLog), log.Size()))
	}
	p.time(name, line)
}
