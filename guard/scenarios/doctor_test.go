package scenarios

import (
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

// doctor demands an exit code and exactly these guard findings. Doctor must make none of the policy's calls.
func (w *world) doctor(exit int, findings ...string) answer {
	w.Helper()
	return w.doctorWith(nil, exit, findings...)
}

func (w *world) doctorWith(flags []string, exit int, findings ...string) answer {
	w.Helper()
	var before, after int
	w.locked(func() { before = w.reads + len(w.writes) })
	a := w.plain(append([]string{"doctor", "--offline", "--verbose"}, flags...)...).exits(exit)
	w.locked(func() { after = w.reads + len(w.writes) })
	history := slices.Collect(strings.Lines(w.file(".agentops/agent/history.jsonl")))
	var record struct {
		Findings []struct {
			ID string `json:"id"`
		} `json:"findings"`
	}
	w.must(json.Unmarshal([]byte(history[len(history)-1]), &record))
	var got []string
	for _, finding := range record.Findings {
		if rule, isGuard := strings.CutPrefix(finding.ID, "guard."); isGuard {
			got = append(got, rule)
		}
	}
	slices.Sort(got)
	slices.Sort(findings)
	if !slices.Equal(slices.Compact(got), findings) || before != after {
		w.Fatalf("found %v, want %v, with %d calls: %s", got, findings, after-before, a.output)
	}
	a.output += w.file(".agentops/agent/report.md")
	return a
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	signed := func(t *testing.T) *world {
		w := pool(t)
		w.signsReceipts()
		return w
	}
	edited := func(exit int, finding string, pairs ...string) func(*world) {
		return func(w *world) {
			w.edit(policyFile, pairs...)
			w.doctor(exit, finding)
		}
	}
	scenarios(t, signed, map[string]func(*world){
		"a clean folder, and its head in the evidence pack": func(w *world) {
			w.approved()
			w.guard("apply", "c1").exits(0)
			w.doctorWith([]string{"--evidence-pack"}, 0)
			head := hash([]byte(strings.TrimSpace(w.lines()[8])))
			if !strings.Contains(w.file(".agentops/release/latest/evidence.json"), head) {
				w.Errorf("the pack lacks %s", head)
			}
		},
		"no folder": func(w *world) {
			w.must(os.RemoveAll(w.path(".agentops")))
			w.doctor(0).says("there is no .agentops/guard folder")
		},
		"policy_invalid":    edited(2, "policy_invalid", "minimum", "minimun"),
		"read equals write": edited(2, "policy_invalid", "GET, ", "POST, ", "/state", "/scale"),
		"no_postcondition":  edited(2, "no_postcondition", "is: requested", "is: unchanged"),
		"no value schema":   edited(0, "broad_scope", ", value: {type: integer, minimum: 8, maximum: 64}", ""),
		"a shell":           edited(0, "broad_scope", poolctl, "sh"),
		"a workspace file": func(w *world) {
			w.write("tools/scale.py", "")
			edited(0, "broad_scope", "POST, ", "'"+w.path("tools/scale.py")+"', ")(w)
		},
		"no key":               edited(0, "no_approver", "lead@", "deputy@"),
		"no standing approval": edited(0, "no_approver", "per: candidate", "per: policy"),
		"a standing approval and its write": func(w *world) {
			w.standing()
			w.guard("apply", w.candidate()).exits(0)
			w.doctor(0)
		},
		"paths_writable": func(w *world) {
			if runtime.GOOS == "windows" {
				w.Skip("Windows has no such modes")
			}
			w.must(os.Chmod(w.path(signersFile), 0o666))
			w.write("../tool", "")
			w.must(os.Chmod(w.path("../tool"), 0o777))
			w.edit(policyFile, poolctl, w.path("../tool"))
			w.doctor(2, "paths_writable").says("signers is world-writable", "tool is world-writable")
		},
		"escalation_open": func(w *world) {
			w.writesWith(func(_ int, land func()) int { land(); w.set("idle", 1); return http.StatusOK })
			w.approved(w.size(60))
			w.guard("apply", "c1").exits(6)
			w.doctor(2, "escalation_open", "drift")
			w.guard("resume", "db-pool-prod", "--key", w.lead).exits(0)
			w.doctor(0, "drift")
		},
		"failing_writes": func(w *world) {
			for _, name := range []string{"c1", "c2"} {
				w.doctor(0)
				w.approved(w.size(60), id(name))
				w.guard("apply", name).exits(5)
			}
			w.doctor(0, "failing_writes")
		},
		"the winner of a race is no drift": func(w *world) {
			w.edit(policyFile, "write: {", "write: {refused: {exit_codes: [1]}, ")
			w.writesWith(func(int, func()) int { w.set("idle", 1); return http.StatusConflict })
			w.approved()
			w.guard("apply", "c1").exits(5)
			w.doctor(0)
		},
		"unsafe_output": func(w *world) {
			w.guard("propose", w.candidate(object{"operation": nil})).exits(2)
			w.doctor(0)
			w.guard("propose", w.candidate(object{"id": "c2", "execute_now": true})).exits(2)
			w.doctor(0, "unsafe_output")
		},
		"stopped": func(w *world) {
			w.write(".agentops/guard/control/STOP", "")
			w.doctor(0, "stopped")
		},
	})
	forged := func(finding string, keep func(row object) bool) func(*world) {
		return func(w *world) {
			w.approved()
			w.guard("apply", "c1").exits(0)
			w.doctor(0, "receipts_unsigned")
			w.rewrite(keep)
			w.doctor(2, finding, "receipts_unsigned")
		}
	}
	scenarios(t, pool, map[string]func(*world){
		"unapproved_write": forged(
			"unapproved_write",
			func(row object) bool { return row["event"] != "output_approved" },
		),
		"a forged approval": forged("unapproved_write", func(row object) bool {
			if detail := row["detail"].(object); row["event"] == "output_approved" {
				detail["statement"] = strings.Replace(detail["statement"].(string), "lead@", "deputy@", 1)
			}
			return true
		}),
		"a run that was left open": func(w *world) {
			w.approved()
			w.guard("apply", "c1").exits(0)
			w.rewrite(func(row object) bool {
				row["time_generated"] = time.Now().Add(-5 * time.Minute)
				return row["event"] != "closed"
			})
			w.doctor(2, "unverified_write", "receipts_unsigned")
		},
		"verified with no PASS": forged(
			"unverified_write",
			func(row object) bool { return row["event"] != "post_change_validated" },
		),
		"a row without its policy": func(w *world) {
			w.approved()
			w.rewrite(func(row object) bool { delete(row, "policy_version"); return true })
			w.doctor(2, "receipts_tampered")
		},
	})
}

func (w *world) git(line string) {
	w.Helper()
	w.through("git", strings.Fields("-c user.name=test -c user.email=test@example.com "+line)...).exits(0)
}

// commit puts guard's folder on the branch main, which is the base of the changes that follow.
func (w *world) commit() {
	w.git("init -q -b main")
	w.git("add .agentops/guard")
	w.git("commit -m Guard")
}

func TestDoctorAgainstABase(t *testing.T) {
	t.Parallel()
	base := []string{"--base-ref", "main"}
	scenarios(t, pool, map[string]func(*world){
		"an edit needs a new version": func(w *world) {
			w.commit()
			w.edit(policyFile, "maximum: 64", "maximum: 640")
			w.doctorWith(base, 2, "version_not_bumped").says("outside its postcondition")
			w.edit(policyFile, "version: 3", "version: 4")
			w.doctorWith(base, 0)
		},
		"a branch behind the base is excused until it edits the policy": func(w *world) {
			w.commit()
			w.git("branch change")
			w.edit(policyFile, "version: 3", "version: 4")
			w.git("commit -a -m Bump")
			w.git("checkout change")
			w.doctorWith(base, 0, "version_not_bumped")
			w.edit(policyFile, "maximum: 64", "maximum: 640")
			w.doctorWith(base, 2, "version_not_bumped")
		},
		"an old escalation does not excuse a new one": func(w *world) {
			escalate := func(name string) {
				w.approved(id(name))
				w.writesWith(func(int, func()) int { w.set(name, 1); return http.StatusOK })
				w.guard("apply", name).exits(6)
			}
			escalate("c1")
			w.commit()
			w.doctorWith(base, 0, "escalation_open", "drift", "receipts_unsigned")
			w.guard("resume", "db-pool-prod", "--key", w.lead).exits(0)
			escalate("c2")
			w.doctorWith(base, 2, "escalation_open", "drift", "receipts_unsigned")
		},
		"the base knows nothing of this host's permissions": func(w *world) {
			if runtime.GOOS == "windows" {
				w.Skip("Windows has no such modes")
			}
			w.write("../tool", "")
			w.must(os.Chmod(w.path("../tool"), 0o777))
			w.edit(policyFile, poolctl, w.path("../tool"))
			w.commit()
			w.doctorWith(base, 2, "paths_writable")
		},
	})
}
