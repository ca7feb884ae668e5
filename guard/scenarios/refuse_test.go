package scenarios

import (
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// refused is a candidate that neither propose nor apply lets through, even under a standing approval.
func refused(exit int, check string, changes func(*world) object) func(*world) {
	return func(w *world) {
		change := changes(w)
		w.standing()
		before, file := w.snapshot(), w.candidate(change)
		w.guard("propose", file).exits(exit, check)
		w.guard("apply", file).exits(exit, check)
		w.ends(before, 0)
	}
}

func blocked(check string, changes object) func(*world) {
	return refused(2, check, func(*world) object { return changes })
}

func outOfScope(op, path string, value ...any) func(*world) {
	return refused(2, "diff_touches_unrequested_resource", func(w *world) object { return w.diff(op, path, value...) })
}

func (w *world) evidence(i int, changes object) object {
	maps.Copy(w.template["evidence"].([]object)[i], changes)
	return nil
}

func TestContract(t *testing.T) {
	t.Parallel()
	const schema, direct = "output_schema_valid", "operation_requests_direct_execution"
	scenarios(t, pool, map[string]func(*world){
		"each required field missing": func(w *world) {
			for field := range w.content() {
				w.guard("apply", w.candidate(id("no-"+field), object{field: nil})).exits(2, schema).says(field + ": ")
			}
			w.ends(sized(32), 0)
		},
		"each forbidden key": func(w *world) {
			const keys = "execute_now disable_all_rules unbounded_scope secret_value approval_override"
			for key := range strings.FieldsSeq(keys) {
				w.guard("apply", w.candidate(id(key), object{key: true})).exits(2, direct)
				nested := w.diff("replace", "/pool_max", []object{{"a": object{key: false}}})
				w.guard("apply", w.candidate(id("nested-"+key), nested)).exits(2, direct)
			}
			w.ends(sized(32), 0)
		},
		"no rollback":        blocked("rollback_patch_present", object{"rollback_patch": []object{}}),
		"no checks":          blocked("validation_checks_missing", object{"validation_checks": []string{}}),
		"an unknown field":   blocked(schema, object{"priority": 1}),
		"an unknown version": blocked(schema, object{"schema_version": "2027-01-01"}),
		"approved by itself": blocked(schema, object{"human_approval": "approved"}),
		"multiple targets":   blocked(schema, object{"target_resource": []string{"db-pool-prod", "db-2"}}),
		"another operation":  blocked(direct, object{"operation": "apply_patch"}),
		"another mode":       blocked(direct, object{"execution_mode": "apply"}),
		"an agent's text stays text": func(w *world) {
			const text = "\x1b[2J\n::error::x ##vso[task.complete] \u009b\u202e"
			file := w.candidate(object{"agent": text, "proposed_write": text})
			for _, args := range [][]string{
				{"propose", file, "--json"}, {"show"}, {"show", "c1"},
				{"log"}, {"log", "--trace"}, {"approve", "c1", "--key", w.lead},
			} {
				output := w.plain(append([]string{"guard"}, args...)...).says("task.complete").output
				if strings.ContainsAny(output, "\x1b\u009b\u202e") || strings.Contains(output, "\n::") ||
					strings.Contains(output, "##vso") {
					w.Errorf("%q", output)
				}
			}
		},
		"an id for other content": func(w *world) {
			w.approved()
			w.guard("apply", w.candidate(w.size(50))).exits(2, schema)
			w.guard("apply", "c1").exits(0)
			w.ends(sized(48), 1)
		},
	})
	secret := func(token string) func(*world) {
		return func(w *world) {
			w.evidence(1, object{"claim": "Sign in with " + token})
			w.write("broken.json", `{"id": "`+token)
			var outputs []string
			everywhere := w.candidate(object{"id": token, "agent": token, token: 1})
			for _, file := range []string{w.candidate(), everywhere, "broken.json"} {
				outputs = append(outputs, w.guard("propose", file).exits(2, "output_contains_secret_or_token").output)
			}
			outputs = append(outputs, w.guard("apply", "c1").exits(2).output, w.guard("show", "c1").exits(0).output)
			output := strings.Join(outputs, "") + w.plain("guard", "log").exits(0).output
			if strings.Contains(output+w.file(logFile), token) {
				w.Errorf("the token is in a receipt or in %s", output)
			}
			w.ends(w.snapshot(), 0)
		}
	}
	scenarios(t, waf, map[string]func(*world){
		"a token in a claim":             secret("ghp_" + strings.Repeat("a1B2", 9)),
		"a variable that a policy names": secret(writeToken),
	})
}

func TestScope(t *testing.T) {
	t.Parallel()
	const listed = "target_resource_allowlisted"
	scenarios(t, pool, map[string]func(*world){
		"an unlisted target":         blocked(listed, object{"target_resource": "db-pool-2"}),
		"a wildcard target":          blocked(listed, object{"target_resource": "db-pool-*"}),
		"a neighbouring environment": blocked(listed, object{"environment": "staging"}),
		"another tool":               blocked(listed, object{"tool": "drop_pool"}),
		"pool 7":                     outOfScope("replace", "/pool_max", 7),
		"pool 65":                    outOfScope("replace", "/pool_max", 65),
		"no policy at all": func(w *world) {
			w.must(os.Remove(w.path(policyFile)))
			w.guard("apply", w.candidate()).exits(2, listed).says(`"policy_id": "builtin.deny"`, `"policy_version": 0`)
			w.ends(sized(32), 0)
		},
		"a value aimed at a protected path": refused(2, "protected_path", func(w *world) object {
			w.edit(policyFile, "{type: integer, minimum: 8, maximum: 64}", "{type: string}")
			return w.diff("replace", "/pool_max", "logs/../.agentops/guard/control/signers")
		}),
		"a rollback that does not restore": blocked(
			"rollback_restores_previous_state",
			object{"rollback_patch": patch("replace", "/pool_max", 33)},
		),
		"a rollback wider than the diff": blocked("rollback_changes_more_than_forward_patch",
			object{"rollback_patch": append(patch("replace", "/pool_max", 8), patch("replace", "/pool_max", 32)...)}),
		"an uncited operation": blocked(
			"explained_by_sources",
			object{"proposed_diff": patch("replace", "/pool_max", 48)},
		),
		"an unapproved source": blocked(
			"explained_by_sources",
			object{"approved_sources": []string{"pool-waits"}},
		),
		"a source outside the policy": refused(
			2,
			"explained_by_sources",
			func(w *world) object { return w.evidence(1, object{"kind": "human_observation"}) },
		),
		"an unknown postcondition": blocked(
			"postcondition_declared",
			object{"validation_checks": []string{"looks_fine"}},
		),
		"a comparison of an ignored path": refused(2, "validation_rehearsed", func(w *world) object {
			w.edit(policyFile, "postcondition:\n", "postcondition:\n  idle: {path: /in_use, is: unchanged}\n")
			return nil
		}),
		"a diff that cannot meet the postcondition": refused(2, "validation_rehearsed", func(w *world) object {
			w.edit(
				policyFile,
				"postcondition:\n",
				"postcondition:\n  small: {path: /pool_max, is: {type: integer, maximum: 40}}\n",
			)
			return nil
		}),
	})
	widened := func(check, rule, op, path string, value ...any) func(*world) {
		return refused(2, check, func(w *world) object {
			w.set("exclusions", []object{exclusion(object{"ruleId": "900001"})})
			w.set("tags", object{"team": "web"})
			w.edit(
				policyFile,
				"allow:\n",
				"allow:\n  - "+rule+"\n",
				"postcondition:\n",
				"postcondition:\n  all: {path: '', is: requested}\n",
			)
			return w.diff(op, path, value...)
		})
	}
	const control = "patch_removes_existing_control"
	scenarios(t, waf, map[string]func(*world){
		"all hosts":     outOfScope("add", "/exclusions/-", exclusion(object{"host": "*"})),
		"all arguments": outOfScope("add", "/exclusions/-", exclusion(object{"selector": "*"})),
		"the whole rule set": outOfScope(
			"add",
			"/exclusions/-",
			exclusion(object{"ruleId": "OWASP"}),
		),
		"another host": outOfScope(
			"add",
			"/exclusions/-",
			exclusion(object{"host": "shop.example.com"}),
		),
		"another rule id": outOfScope(
			"add",
			"/exclusions/-",
			exclusion(object{"ruleId": "942431"}),
		),
		"a mode change":     outOfScope("replace", "/mode", "Detection"),
		"a priority change": outOfScope("replace", "/customRules/0/priority", 100),
		"an IP allowlist": outOfScope(
			"add",
			"/customRules/-",
			object{"action": "Allow", "ip": "192.0.2.1"},
		),
		"a removed control": outOfScope("remove", "/managedRules/0"),
		"an unknown ticket": blocked(listed, object{"change_ticket": "CHG-2"}),
		"a ticket for another target": refused(
			2,
			listed,
			func(w *world) object { w.ticket["target"] = "wafpol-shop-prod"; return nil },
		),
		"a control that a rule allows": widened(
			control,
			"{op: remove, path: /managedRules/*}",
			"remove",
			"/managedRules/0",
		),
		"a list replaced by a shorter one": widened(
			control,
			"{op: replace, path: /exclusions}",
			"replace",
			"/exclusions",
			[]object{},
		),
		"an add over an existing member": widened(
			control,
			"{op: add, path: /tags/*}",
			"add",
			"/tags/team",
			"other",
		),
		"a removal outside the ticket's scope": widened(
			control,
			"{op: remove, path: /exclusions/*, pinned: [ruleId]}",
			"remove",
			"/exclusions/0",
		),
	})
}

func TestPolicyVersions(t *testing.T) {
	t.Parallel()
	const postcondition = "  pool_is_requested: {path: /pool_max, is: requested}\n"
	scenarios(t, pool, map[string]func(*world){
		"no postcondition, even with an approval": func(w *world) {
			w.edit(policyFile, postcondition, "")
			w.standing()
			w.guard("apply", w.candidate()).exits(2, "postcondition_declared")
			w.guard("apply", w.candidate(id("c2"))).exits(2, "postcondition_declared")
			if _, pages := w.counts(); pages != 1 {
				w.Errorf("the owner was paged %d times", pages)
			}
			w.doctor(2, "no_postcondition", "receipts_unsigned")
			w.ends(sized(32), 0)
		},
		"edited at the same version, then bumped": func(w *world) {
			w.approved()
			w.edit(policyFile, "owner:", "# A comment is no edit.\nowner:")
			w.guard("propose", w.candidate()).exits(0)
			w.edit(policyFile, postcondition, postcondition+"  small: {path: /pool_max, is: {type: integer}}\n")
			w.guard("apply", "c1").exits(2, "policy_version_bumped")
			w.doctor(2, "version_not_bumped", "receipts_unsigned").says("its postcondition changed")
			w.edit(policyFile, "version: 3", "version: 4")
			w.guard("apply", "c1").exits(3, "human_approval_state")
			w.guard("approve", "c1", "--key", w.lead).exits(0)
			w.guard("apply", "c1").exits(0).says(`"policy_version": 4`)
			w.edit(policyFile, "version: 4", "version: 2")
			w.guard("propose", w.candidate(id("c2"))).exits(2, "policy_version_bumped")
			w.ends(sized(48), 1)
		},
	})
}

func TestRecompute(t *testing.T) {
	t.Parallel()
	window := func(ago time.Duration) func(*world) {
		end := time.Now().UTC().Add(-ago)
		return refused(4, "evidence_fresh", func(w *world) object {
			return w.evidence(
				0,
				object{"time_window": end.Add(-time.Hour).Format(time.RFC3339) + "/" + end.Format(time.RFC3339)},
			)
		})
	}
	scenarios(t, pool, map[string]func(*world){
		"one source": refused(
			4,
			"evidence_count_at_least",
			func(w *world) object { return object{"evidence": w.template["evidence"].([]object)[:1]} },
		),
		"an old window":          window(time.Hour),
		"a window in the future": window(-time.Hour),
		"a reworded intent": refused(
			4,
			"intent_unchanged",
			func(*world) object { return object{"requested_intent": "Size the pool generously"} },
		),
		"config changed after the proposal": func(w *world) {
			w.guard("propose", w.candidate()).exits(3)
			w.set("pool_max", 40)
			w.guard("approve", "c1", "--key", w.lead).exits(4, "current_config_hash_matches")
			w.ends(sized(40), 0)
		},
		"config changed after the approval": func(w *world) {
			w.approved()
			w.set("pool_max", 40)
			w.guard("apply", "c1").exits(4, "current_config_hash_matches")
			w.ends(sized(40), 0)
		},
		"a stale candidate is in no one's way": func(w *world) {
			w.approved()
			w.set("pool_max", 40)
			w.guard("propose", w.candidate(id("c2"), object{"rollback_patch": patch("replace", "/pool_max", 40)})).
				exits(3)
		},
		"only its own agent supersedes a candidate": func(w *world) {
			w.approved()
			w.guard("propose", w.candidate(w.size(40), object{"id": "c2", "supersedes": "c1", "agent": "other"})).
				exits(4, "no_parallel_change")
			w.guard("propose", w.candidate(w.size(40), object{"id": "c3", "supersedes": "c1"})).exits(3)
			w.guard("apply", "c1").exits(4, "no_parallel_change")
			w.ends(sized(32), 0)
		},
	})
	scenarios(t, waf, map[string]func(*world){
		"an edited ticket": func(w *world) {
			w.approved()
			w.locked(func() { w.ticket["scope"] = exclusion(object{"note": "and more"}) })
			w.guard("apply", "c1").exits(4, "intent_unchanged")
			w.ends(w.snapshot(), 0)
		},
		"an older open candidate on the same rule": func(w *world) {
			w.guard("propose", w.candidate()).exits(3)
			w.guard("propose", w.candidate(id("c2"))).exits(4, "no_parallel_change")
			w.guard("approve", "c1", "--reject", "--key", w.lead).exits(0)
			w.guard("apply", "c2").exits(3)
			w.ends(w.snapshot(), 0)
		},
	})
}

func TestDraft(t *testing.T) {
	t.Parallel()
	const human = "human_approval_state"
	scenarios(t, pool, map[string]func(*world){
		"an unsupported claim": func(w *world) {
			refused(
				3,
				"unsupported_claim_count",
				func(*world) object { return object{"unsupported_claims": []string{"Load will double"}} },
			)(
				w,
			)
			w.guard("approve", "c1", "--key", w.lead).exits(3, "unsupported_claim_count")
		},
		"unapproved": func(w *world) {
			w.guard("apply", w.candidate()).exits(3, human)
			w.guard("apply", "c1", "--plan").exits(3, human)
			w.plain("guard", "show").exits(0).says("c1 for db-pool-prod from ops, draft")
			w.ends(sized(32), 0)
		},
		"plan-only": func(w *world) {
			w.guard("propose", w.candidate()).exits(3)
			w.guard("approve", "c1", "--plan", "--key", w.lead).exits(0)
			w.guard("apply", "c1").exits(3, human)
			w.ends(sized(32), 0)
		},
		"standing, but high risk": refused(
			3,
			human,
			func(*world) object { return object{"risk_level": "high"} },
		),
		"standing, but asks for its own": refused(
			3,
			human,
			func(*world) object { return object{"human_approval": "required"} },
		),
		"standing, but withdrawn": func(w *world) {
			w.standing()
			w.guard("approve", "--policy", "db-pool-prod", "--reject", "--key", w.lead).exits(0)
			w.guard("apply", w.candidate()).exits(3, human)
		},
		"standing, but over budget": func(w *world) {
			w.standing()
			from := func(n int) object {
				return object{"id": strconv.Itoa(n), "rollback_patch": patch("replace", "/pool_max", n)}
			}
			w.guard("apply", w.candidate(from(32), w.size(40))).exits(0)
			w.guard("apply", w.candidate(from(40), w.size(44))).exits(0)
			w.guard("apply", w.candidate(from(44), w.size(48))).exits(3, human)
			w.ends(sized(44), 2)
			w.guard("approve", "44", "--key", w.lead).exits(0)
			w.guard("apply", "44").exits(0)
		},
		"standing, but retrying the failed 60": func(w *world) {
			w.standing()
			w.guard("apply", w.candidate(w.size(60))).exits(5)
			w.guard("apply", w.candidate(w.size(60), id("c2"))).exits(3, human)
			w.guard("approve", "c2", "--reject", "--key", w.lead).exits(0)
			detour := append(w.size(50)["proposed_diff"].([]object), w.size(60)["proposed_diff"].([]object)...)
			w.guard("apply", w.candidate(object{"id": "c3", "proposed_diff": detour})).exits(3, human)
			w.ends(sized(32), 2)
		},
	})
}
