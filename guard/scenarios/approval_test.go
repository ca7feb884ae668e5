package scenarios

import (
	"os/exec"
	"strings"
	"testing"
)

// signElsewhere has OpenSSH itself sign what --print gives, and returns the signature's file.
func (w *world) signElsewhere(key string, args ...string) string {
	w.Helper()
	statement := w.plain(append(append([]string{"guard"}, args...), "--print")...).exits(0).stdout
	name := hash([]byte(key + statement))[7:15]
	w.write(name, statement)
	sign := exec.Command("ssh-keygen", "-Y", "sign", "-n", "agentops-guard-approval", "-f", key, w.path(name))
	if out, err := sign.CombinedOutput(); err != nil {
		w.Fatalf("ssh-keygen: %v: %s", err, out)
	}
	return name + ".sig"
}

func TestApprovals(t *testing.T) {
	t.Parallel()
	const scope = "approval_scope_differs_from_target"
	scenarios(t, pool, map[string]func(*world){
		"signed elsewhere, and entered once": func(w *world) {
			w.guard("propose", w.candidate()).exits(3)
			signature := w.signElsewhere(w.lead, "approve", "c1")
			w.guard("approve", "c1", "--signature", signature).exits(0)
			w.guard("approve", "c1", "--signature", signature).exits(2, scope)
			w.guard("apply", "c1").exits(0)
		},
		"a key in an agent": func(w *world) {
			public, err := exec.Command("ssh-keygen", "-y", "-f", w.lead).Output()
			w.must(err)
			w.write("lead.pub", string(public))
			w.guard("propose", w.candidate()).exits(3)
			const script = `ssh-add -q "$1" && "$2" guard approve c1 --key lead.pub`
			w.through("ssh-agent", "sh", "-c", script, "-", w.lead, released).exits(0)
			w.guard("apply", "c1").exits(0)
		},
		"for another candidate": func(w *world) {
			w.guard("propose", w.candidate()).exits(3)
			signature := w.signElsewhere(w.lead, "approve", "c1")
			w.guard("propose", w.candidate(w.size(50), object{"id": "c2", "supersedes": "c1"})).exits(3)
			w.guard("approve", "c2", "--signature", signature).exits(2, scope)
			w.guard("apply", "c2").exits(3)
			w.ends(sized(32), 0)
		},
		"for another target": func(w *world) {
			w.edit(policyFile, "per: candidate", "per: policy")
			w.write(".agentops/guard/policy/other.yaml", strings.ReplaceAll(w.file(policyFile), "db-pool", "other"))
			signature := w.signElsewhere(w.lead, "approve", "--policy", "other-prod")
			w.guard("approve", "--policy", "db-pool-prod", "--signature", signature).exits(2, scope)
			w.ends(sized(32), 0)
		},
		"an unlisted or forged signer": func(w *world) {
			w.guard("propose", w.candidate()).exits(3)
			keys := []string{w.outsider, w.newKey("deputy@example.com"), w.newKey(`lead@example.com namespaces="git"`)}
			for _, key := range keys {
				w.guard("approve", "c1", "--key", key).exits(2, scope)
				w.guard("approve", "c1", "--signature", w.signElsewhere(key, "approve", "c1")).exits(2, scope)
			}
			w.guard("apply", "c1").exits(3)
			w.ends(sized(32), 0)
		},
		"a signer removed since": func(w *world) {
			w.approved()
			w.write(signersFile, "")
			w.guard("apply", "c1").exits(2, scope)
			w.ends(sized(32), 0)
		},
		"a statement edited in the log": func(w *world) {
			w.guard("propose", w.candidate()).exits(3)
			w.guard("approve", "c1", "--plan", "--key", w.lead).exits(0)
			w.edit(logFile, `\"mode\":\"plan\"`, `\"mode\":\"apply\"`)
			w.guard("apply", "c1").exits(2, scope)
			w.ends(sized(32), 0)
		},
		"a rejection is final": func(w *world) {
			w.approved()
			w.guard("approve", "c1", "--reject", "--key", w.lead).exits(0)
			w.guard("approve", "c1", "--key", w.lead).exits(2, scope)
			w.guard("apply", "c1").exits(2, scope)
			w.ends(sized(32), 0)
		},
		"a stop file for a target with an awkward name": func(w *world) {
			const name = "pool (eu) @1"
			w.edit(policyFile, "db-pool-prod", name)
			w.approved(object{"target_resource": name})
			w.write(".agentops/guard/control/STOP."+name, "")
			w.guard("apply", "c1").exits(2, "not_stopped")
			w.guard("resume", name, "--key", w.lead).exits(0)
			w.guard("apply", "c1").exits(0)
		},
		"the kill switch after approval": func(w *world) {
			w.approved()
			for _, target := range [][]string{nil, {"db-pool-prod"}} {
				w.guard(append([]string{"stop"}, target...)...).exits(0)
				early := w.signElsewhere(w.lead, append([]string{"resume"}, target...)...)
				w.guard(append([]string{"stop"}, target...)...).exits(0)
				w.guard(append([]string{"resume", "--signature", early}, target...)...).exits(2, scope)
				w.guard("apply", "c1").exits(2, "not_stopped")
				w.guard(append([]string{"resume", "--key", w.lead}, target...)...).exits(0)
			}
			w.write(".agentops/guard/control/STOP.db-pool-prod", "")
			w.guard("apply", "c1").exits(2, "not_stopped")
			w.ends(sized(32), 0)
			w.guard("resume", "db-pool-prod", "--key", w.lead).exits(0)
			w.guard("apply", "c1").exits(0)
		},
	})
}
