package scenarios

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestVerified(t *testing.T) {
	t.Parallel()
	scenarios(t, pool, map[string]func(*world){
		"pool 32 to 48": func(w *world) {
			w.approved()
			w.guard("apply", "c1").exits(0).is("verified")
			w.ends(sized(48), 1)
			const want = "output_generated output_validated output_approved output_validated " +
				"write_started write_executed post_change_validated rollback_ready closed"
			if w.events() != want {
				w.Errorf("the events are %s", w.events())
			}
			for _, row := range w.rows() {
				for field := range strings.FieldsSeq(`seq prev policy_id policy_version policy_hash
					postcondition_hash time_generated candidate_id agent_name conversation_id tool_name
					output_schema_version target_resource proposed_operation
					evidence_count unsupported_claim_count diff_hash current_config_hash idempotency_key policy_decision
					approval_state rollback_hash candidate_hash`) {
					if row[field] == nil || row[field] == "" {
						w.Errorf("%s lacks %s", row["event"], field)
					}
				}
			}
			w.plain("guard", "log", "--trace").exits(0).
				says(`"CandidateId":"c1"`, `"PolicyDecision":"publish"`, `"TimeGenerated"`)
			w.plain("guard", "show", "c1").exits(0).
				says("/pool_max: 32 -> 48", "The postcondition pool_is_requested holds.", "verified")
		},
		"converges late": func(w *world) {
			w.edit(policyFile, "timeout: 100ms", "timeout: 1m")
			w.writesWith(
				func(_ int, land func()) int { time.AfterFunc(300*time.Millisecond, land); return http.StatusOK },
			)
			w.approved()
			w.guard("apply", "c1").exits(0).is("verified")
			w.ends(sized(48), 1)
		},
		"reports an error yet lands": func(w *world) {
			w.writesWith(func(_ int, land func()) int { land(); return http.StatusInternalServerError })
			w.approved()
			w.guard("apply", "c1").exits(0).is("verified")
			w.ends(sized(48), 1)
		},
		"standing approval": func(w *world) {
			w.standing()
			w.guard("propose", w.candidate()).exits(0).is("publish")
			w.ends(sized(32), 0)
			w.guard("apply", w.candidate()).exits(0).is("verified")
			w.ends(sized(48), 1)
		},
		"a command gets only the variables that it names": func(w *world) {
			w.edit(policyFile, "timeout: 20s", "env: [WAF_READ]")
			w.approved()
			w.guard("apply", "c1").exits(0)
			got := strings.Join(w.writes[0].Header["Environment"], " ")
			if !strings.Contains(got, "WAF_READ=") || !strings.Contains(got, "PATH=") ||
				strings.Contains(got, "WAF_WRITE") {
				w.Errorf("its environment is %s", got)
			}
		},
	})
	scenarios(t, waf, map[string]func(*world){
		"WAF proposed, approved, applied": func(w *world) {
			want := strings.Replace(
				w.snapshot(),
				`"exclusions":[]`,
				`"exclusions":[`+string(encode(exclusion(nil)))+`]`,
				1,
			)
			w.guard("propose", w.candidate()).exits(3)
			w.plain("guard", "approve", "c1", "--key", w.lead).exits(0).
				says("Stop rule 942430", "kql_result:waf-blocks", "/exclusions/0: nothing -> ", `"op":"remove"`)
			applied := w.guard("apply", "c1").exits(0).is("verified")
			w.ends(want, 1)
			got := w.writes[0].Header.Get("Authorization")
			if got != "Bearer "+writeToken || strings.Contains(w.file(logFile)+applied.output, writeToken) {
				w.Errorf("the credential went out as %q, or the target's echo of it was kept", got)
			}
		},
	})
}

func TestCompensated(t *testing.T) {
	t.Parallel()
	scenarios(t, pool, map[string]func(*world){
		"pool 32 to 60, capped at 56": func(w *world) {
			w.approved(w.size(60))
			w.plain("guard", "apply", "c1").exits(5).
				says(`STEP 5 execute     scale_pool {"max_conns":60}: exit 0 (reply recorded, not trusted)
STEP 6 verify      FAIL pool_is_requested: /pool_max reads 56, requested 60 (db-pool v3)
STEP 7 compensate  scale_pool {"max_conns":32}: /pool_max reads 32, restored
RESULT compensated exit 5
`)
			w.guard("apply", "c1").exits(5).is("compensated")
			w.ends(sized(32), 2)
		},
		"without step 6 the capped run is wrongly verified": func(w *world) {
			w.program, w.env = withSeam, append(w.env, "GUARD_SEAM_SKIP_VERIFY=1")
			w.approved(w.size(60))
			w.guard("apply", "c1").exits(0).is("verified")
			w.ends(sized(56), 1)
		},
		"the released binary has no such seam": func(w *world) {
			w.env = append(w.env, "GUARD_SEAM_SKIP_VERIFY=1")
			w.approved(w.size(60))
			w.guard("apply", "c1").exits(5, "pool_is_requested")
			if program, err := os.ReadFile(released); err != nil || strings.Contains(string(program), "GUARD_SEAM") {
				w.Errorf("it knows the seam's variables, or cannot be read: %v", err)
			}
		},
		"a restart that leaves the health bad": func(w *world) {
			w.edit(
				policyFile,
				"/scale'], body: {max_conns: \"${/pool_max}\"}",
				"/scale'], body: {max_conns: 32}",
				"[/in_use]",
				"[/in_use, /health]",
				"allow:\n",
				"allow:\n  - {op: replace, path: /restart_token, value: {type: string}}\n",
				"postcondition:\n",
				"postcondition:\n  restarted: {path: /restart_token, is: requested}\n"+
					"  healthy: {path: /health, is: {const: good}}\n",
			)
			w.volatile["health"] = "bad"
			w.set("restart_token", "2026-07-30-1")
			before := w.snapshot()
			w.writesWith(func(n int, _ func()) int {
				w.set("restart_token", []string{1: "2026-07-31-1", 2: "2026-07-30-1"}[n])
				return http.StatusOK
			})
			w.approved(
				w.diff("replace", "/restart_token", "2026-07-31-1"),
				object{"rollback_patch": patch("replace", "/restart_token", "2026-07-30-1")},
			)
			w.guard("apply", "c1").exits(5, "healthy").is("compensated")
			w.ends(before, 2)
		},
		"success reported and nothing seen to change": func(w *world) {
			w.writesWith(func(int, func()) int { return http.StatusOK })
			w.approved()
			w.guard("apply", "c1").exits(5, "pool_is_requested").is("compensated")
			w.ends(sized(32), 2)
		},
		"rollback of a verified change": func(w *world) {
			w.approved()
			w.guard("rollback", "c1", "--key", w.lead).exits(1)
			w.guard("apply", "c1").exits(0)
			w.guard("rollback", "c1", "--key", w.outsider).exits(2)
			w.set("pool_max", 40)
			w.guard("rollback", "c1", "--key", w.lead).exits(4, "current_config_hash_matches")
			w.set("pool_max", 48)
			w.guard("rollback", "c1", "--key", w.lead).exits(5).is("compensated")
			w.guard("rollback", "c1", "--key", w.lead).exits(5)
			w.guard("apply", "c1").exits(5)
			w.ends(sized(32), 2)
		},
	})
	scenarios(t, waf, map[string]func(*world){
		"a control that the write flips is restored, and escalates": func(w *world) {
			before := w.snapshot()
			w.writesWith(firstWrite(func(land func()) int { land(); w.set("mode", "Detection"); return http.StatusOK }))
			w.approved()
			w.guard("apply", "c1").exits(6, "still_preventing", "control:/mode", "nothing_else_changed")
			w.ends(before, 2)
			write, undo := w.writes[0].Header.Get("Idempotency-Key"), w.writes[1].Header.Get("Idempotency-Key")
			if write == undo {
				w.Errorf("the write and its undo are both request %s", write)
			}
		},
		"HTTP 412 leaves the other writer's work alone": func(w *world) {
			theirs := strings.Replace(w.snapshot(), "Prevention", "Detection", 1)
			w.writesWith(func(int, func()) int { w.set("mode", "Detection"); return http.StatusPreconditionFailed })
			w.approved()
			w.guard("apply", "c1").exits(5).is("not_applied")
			w.ends(theirs, 1)
		},
	})
}

// escalates applies a candidate that must end as 6, page once and leave the target blocked until it is resumed.
func (w *world) escalates(writes int, changes ...object) {
	w.Helper()
	w.approved(changes...)
	w.guard("apply", "c1").exits(6).is("escalated")
	w.guard("apply", "c1").exits(6)
	if got, pages := w.counts(); got != writes || pages != 1 || !strings.Contains(w.pages[0], `"result":"escalated"`) {
		w.Fatalf("%d writes, want %d; pages: %v", got, writes, w.pages)
	}
	w.readsWith(nil)
	w.guard("propose", w.candidate(id("c2"), object{"idempotency_key": "c2"})).exits(2, "not_stopped")
	target := w.template["target_resource"].(string)
	w.must(os.Remove(w.path(".agentops/guard/control/STOP." + target)))
	w.guard("apply", "c2").exits(2, "not_stopped")
	w.guard("resume", target, "--key", w.outsider).exits(2)
	w.guard("resume", target, "--key", w.lead).exits(0)
	for _, check := range w.guard("apply", "c2").Checks {
		if check.ID == "not_stopped" && !check.OK {
			w.Errorf("still stopped: %s", check.Detail)
		}
	}
	w.ends(w.snapshot(), writes)
}

func TestEscalated(t *testing.T) {
	t.Parallel()
	undoAnswers := func(status int) func(*world) {
		return func(w *world) {
			w.writesWith(func(n int, land func()) int {
				if n > 1 {
					return status
				}
				land()
				return http.StatusOK
			})
			w.escalates(2, w.size(60))
		}
	}
	during := func(writes int, meddle func(*world)) func(*world) {
		return func(w *world) {
			w.writesWith(firstWrite(func(land func()) int { land(); meddle(w); return http.StatusOK }))
			w.escalates(writes, w.size(60))
		}
	}
	scenarios(t, pool, map[string]func(*world){
		"compensation fails": undoAnswers(http.StatusInternalServerError),
		"compensation lies":  undoAnswers(http.StatusOK),
		"read-back is down": during(1, func(w *world) {
			w.readsWith(func(int) int { return http.StatusServiceUnavailable })
		}),
		"FAIL with drift":            during(2, func(w *world) { w.set("idle_timeout", 5) }),
		"the write edits the policy": during(1, func(w *world) { w.edit(policyFile, "version: 3", "version: 4") }),
		"the write adds a signer":    during(1, func(w *world) { w.newKey("outsider@example.com") }),
		"the write times out without a trace": func(w *world) {
			w.edit(policyFile, "timeout: 20s", "timeout: 2s")
			w.writesWith(firstWrite(func(func()) int { <-w.Context().Done(); return hangUp }))
			w.escalates(2)
		},
		"a resume that names no target": func(w *world) {
			w.writesWith(func(int, func()) int { w.set("idle_timeout", 5); return http.StatusOK })
			w.approved()
			w.guard("apply", "c1").exits(6)
			next := w.candidate(id("c2"))
			w.guard("stop").exits(0)
			w.guard("resume", "--key", w.lead).exits(0).says("But db-pool-prod is stopped")
			w.guard("propose", next).exits(2, "not_stopped")
			w.guard("resume", "--key", w.lead).exits(0).says("The stop of db-pool-prod has ended")
			w.guard("propose", next).exits(3)
		},
		"the write edits an earlier receipt": func(w *world) {
			w.writesWith(
				func(_ int, land func()) int { land(); w.edit(logFile, "conv-1", "conv-2"); return http.StatusOK },
			)
			w.approved()
			w.guard("apply", "c1").exits(6)
			w.guard("apply", "c1").exits(1)
			if _, pages := w.counts(); pages != 1 {
				w.Errorf("%d pages", pages)
			}
		},
	})
	unclear := func(status int) func(*world) {
		return func(w *world) {
			w.writesWith(firstWrite(func(func()) int { return status }))
			w.escalates(2)
		}
	}
	scenarios(t, waf, map[string]func(*world){
		"HTTP 202 without a trace": unclear(http.StatusAccepted),
		"HTTP 503 without a trace": unclear(http.StatusServiceUnavailable),
		"a lost connection":        unclear(hangUp),
	})
}

// atOnce applies one candidate from several processes, and returns their results in order.
func (w *world) atOnce(times int, file string, exit int) []string {
	var waits []func() answer
	for range times {
		_, wait := w.start("apply", file)
		waits = append(waits, wait)
	}
	var results []string
	for _, wait := range waits {
		results = append(results, wait().exits(exit).Result)
	}
	slices.Sort(results)
	return results
}

func TestOnlyOnce(t *testing.T) {
	t.Parallel()
	scenarios(t, pool, map[string]func(*world){
		"the capped candidate four times at once": func(w *world) {
			w.approved(w.size(60))
			w.atOnce(4, "c1", 5)
			w.ends(sized(32), 2)
		},
		"twice in turn": func(w *world) {
			w.approved()
			w.guard("apply", "c1").exits(0).is("verified")
			w.guard("apply", "c1").exits(0).is("already_applied")
			w.set("pool_max", 32)
			w.guard("apply", "c1").exits(4, "current_config_hash_matches")
			w.ends(sized(32), 1)
		},
		"twice at once, never proposed": func(w *world) {
			w.standing()
			results := w.atOnce(2, w.candidate(), 0)
			if !slices.Equal(results, []string{"already_applied", "verified"}) {
				w.Errorf("the results are %v", results)
			}
			w.ends(sized(48), 1)
		},
		"the same key with another diff": func(w *world) {
			w.approved()
			again := object{"id": "c2", "idempotency_key": "pool:48"}
			w.guard("propose", w.candidate(w.size(40), again)).exits(2, "idempotency_key_unique", "no_parallel_change")
			w.guard("apply", "c1").exits(0)
			w.guard("propose", w.candidate(w.size(40), again, id("c3"))).exits(2, "idempotency_key_unique")
			w.ends(sized(48), 1)
		},
		"a stop while the target is being read": func(w *world) {
			w.approved()
			w.readsWith(func(int) int { w.write(".agentops/guard/control/STOP", ""); return http.StatusOK })
			w.guard("apply", "c1").exits(2, "not_stopped")
			w.ends(sized(32), 0)
		},
		"a read that passes once is not enough": func(w *world) {
			var reads atomic.Int32
			w.writesWith(func(int, func()) int { return http.StatusOK })
			w.readsWith(func(writes int) int {
				w.set("pool_max", 32)
				if writes == 1 && reads.Add(1) == 1 {
					w.set("pool_max", 48)
				}
				return http.StatusOK
			})
			w.approved()
			w.guard("apply", "c1").exits(5).is("compensated")
		},
	})
	scenarios(t, waf, map[string]func(*world){
		"the patch is already present": func(w *world) {
			file := w.candidate()
			w.set("exclusions", []object{exclusion(object{"ruleId": "900001"}), exclusion(nil)})
			before := w.snapshot()
			w.guard("apply", file).exits(0).is("already_applied")
			w.ends(before, 0)
		},
	})
}

func TestPlan(t *testing.T) {
	t.Parallel()
	scenarios(t, waf, map[string]func(*world){
		"shows both calls and makes the dry run": func(w *world) {
			w.edit(
				policyFile,
				"escalate:",
				"dry_run:",
				"/page",
				"/dry",
				"If-Match:",
				"Api-Key: "+writeToken+"-2, If-Match:",
			)
			before := w.snapshot()
			w.guard("propose", w.candidate()).exits(3)
			w.guard("approve", "c1", "--plan", "--key", w.lead).exits(0)
			plan := w.plain("guard", "apply", "c1", "--plan").exits(0).
				says("RESULT planned", `"exclusions":[{`, `"exclusions":[]`, "${env:WAF_WRITE}")
			if strings.Contains(plan.output, writeToken) || w.dryRuns != 1 {
				w.Errorf("%d dry runs: %s", w.dryRuns, plan.output)
			}
			w.ends(before, 0)
		},
		"a dry run that fails": func(w *world) {
			w.edit(policyFile, "escalate:", "dry_run:", "/page", "/nowhere")
			w.approved()
			w.guard("apply", "c1", "--plan").exits(2, "validation_rehearsed")
		},
	})
}

func TestCannotWork(t *testing.T) {
	t.Parallel()
	fails := func(breakIt func(*world), phrases ...string) func(*world) {
		return func(w *world) {
			before := w.snapshot()
			w.approved()
			breakIt(w)
			w.guard("apply", "c1").exits(1).is("error").says(phrases...)
			if writes, _ := w.counts(); writes > 0 || strings.Contains(w.events(), "write_started") {
				w.Errorf("%d writes to %s", writes, before)
			}
		}
	}
	scenarios(t, waf, map[string]func(*world){
		"no force": func(w *world) {
			w.approved()
			w.guard("apply", "c1", "--force").exits(1)
			w.guard("aply", "c1").exits(1)
			w.ends(w.snapshot(), 0)
		},
		"an invalid policy": fails(
			func(w *world) { w.edit(policyFile, "owner:", "ownr:") },
			policyFile+":3: ownr: unknown key",
		),
		"a signers option": fails(
			func(w *world) { w.newKey("deputy@example.com cert-authority") },
			signersFile+":2",
		),
		"an unreadable target": fails(
			func(w *world) { w.readsWith(func(int) int { return http.StatusBadGateway }) },
			"HTTP 502",
		),
		"a redirect": fails(
			func(w *world) { w.readsWith(func(int) int { return http.StatusFound }) },
			"HTTP 302",
		),
		"a reply over 4 MiB":    fails(func(w *world) { w.set("mode", strings.Repeat("x", 4<<20)) }, "4 MiB"),
		"a secret in the state": fails(func(w *world) { w.set("db", object{"password": "hunter2"}) }, "/db/password"),
		"no write credential":   fails(func(w *world) { w.env = append(w.env, "WAF_WRITE=") }, "WAF_WRITE"),
	})
}
