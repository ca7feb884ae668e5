package scenarios

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// signsReceipts gives guard a key of its own.
func (w *world) signsReceipts() {
	w.env = append(w.env, "AGENTOPS_GUARD_KEY="+w.newKey(`guard namespaces="agentops-guard-receipt"`))
}

func (w *world) lines() []string { return slices.Collect(strings.Lines(w.file(logFile))) }

func TestReceipts(t *testing.T) {
	t.Parallel()
	tampered := func(tamper func(lines []string) []string) func(*world) {
		return func(w *world) {
			w.approved()
			sound := w.file(logFile)
			w.write(logFile, strings.Join(tamper(w.lines()), ""))
			w.guard("log", "--verify").exits(2, "receipts_intact")
			w.guard("apply", "c1").exits(1).says(logFile + ":")
			w.doctor(2, "receipts_tampered")
			w.guard("stop").exits(1)
			w.write(logFile, sound)
			w.guard("apply", "c1").exits(2, "not_stopped")
			w.ends(sized(32), 0)
		}
	}
	scenarios(t, pool, map[string]func(*world){
		"a receipt whose detail cannot be read is not listed as blank": func(w *world) {
			w.approved()
			w.rewrite(func(row object) bool {
				if row["event"] == "output_approved" {
					row["detail"] = 7
				}
				return true
			})
			w.plain("guard", "log").exits(1)
		},
		"edited": tampered(
			func(l []string) []string { return []string{strings.Replace(l[0], "conv-1", "conv-2", 1), l[1], l[2]} },
		),
		"removed":   tampered(func(l []string) []string { return []string{l[0], l[2]} }),
		"reordered": tampered(func(l []string) []string { return []string{l[0], l[2], l[1]} }),
		"edited, and the last newline gone": tampered(func(l []string) []string {
			return []string{l[0], strings.Replace(l[1], "conv-1", "conv-2", 1), strings.TrimSpace(l[2])}
		}),
		"cut before an anchor": func(w *world) {
			w.approved()
			anchor := fmt.Sprint("3:", hash([]byte(strings.TrimSpace(w.lines()[2]))))
			w.guard("apply", "c1").exits(0)
			w.guard("log", "--verify", "--anchor", anchor).exits(0)
			w.write(logFile, strings.Join(w.lines()[:2], ""))
			w.guard("log", "--verify").exits(0)
			w.guard("log", "--verify", "--anchor", anchor).exits(2, "anchor_present")
			w.guard("log", "--verify", "--anchor", "3").exits(1)
		},
		"a torn last line": func(w *world) {
			w.approved()
			w.write(logFile, w.file(logFile)+w.lines()[2][:100])
			w.doctor(0, "receipts_unsigned")
			w.guard("apply", "c1").exits(0)
			if !strings.Contains(w.events(), "output_approved log_repaired output_validated") {
				w.Errorf("the events are %s", w.events())
			}
			w.ends(sized(48), 1)
		},
		"an editor's line endings": func(w *world) {
			w.approved()
			w.write(logFile, strings.ReplaceAll(strings.TrimSpace(w.file(logFile)), "\n", "\r\n"))
			w.guard("apply", "c1").exits(0)
			w.ends(sized(48), 1)
		},
		"signed": func(w *world) {
			w.guard("propose", w.candidate()).exits(3)
			unsigned := w.env
			w.signsReceipts()
			w.guard("approve", "c1", "--key", w.lead).exits(0)
			w.guard("apply", "c1").exits(0)
			w.ends(sized(48), 1)

			// OpenSSH itself accepts the signature over the rest of the row.
			row := w.rows()[2]
			w.write("row.sig", row["sig"].(string))
			delete(row, "sig")
			verify := w.command(
				"ssh-keygen",
				"-Y",
				"verify",
				"-f",
				signersFile,
				"-I",
				"guard",
				"-n",
				"agentops-guard-receipt",
				"-s",
				"row.sig",
			)
			verify.Stdin = strings.NewReader(string(encode(row)))
			_, wait := w.launch(verify)
			wait().exits(0)

			log := w.file(logFile)
			w.env = unsigned
			w.guard("propose", w.candidate(id("c2"))).exits(1).says("AGENTOPS_GUARD_KEY")
			w.guard("stop").exits(1)
			if _, err := os.Stat(w.path(".agentops/guard/control/STOP")); err != nil || w.file(logFile) != log {
				w.Errorf("without the key, the log grew or the stop file is missing: %v", err)
			}
			w.rewrite(func(row object) bool { return row["event"] != "write_executed" })
			w.guard("log", "--verify").exits(2)
			w.guard("show").exits(1)
		},
		"--json is one object": func(w *world) {
			w.approved()
			var listing struct {
				Receipts []object `json:"receipts"`
			}
			err := json.Unmarshal([]byte(w.guard("log", "c1").exits(0).stdout), &listing)
			if err != nil || len(listing.Receipts) != 3 {
				w.Errorf("%d receipts: %v", len(listing.Receipts), err)
			}
			w.guard("log", "c2").exits(1)
		},
	})
}

func TestInit(t *testing.T) {
	t.Parallel()
	scenarios(t, pool, map[string]func(*world){
		"the starter policy loads once it is filled in": func(w *world) {
			w.must(os.RemoveAll(w.path(".agentops")))
			w.guard("show").exits(1)
			w.guard("init").exits(0)
			w.doctor(0)
			const example = ".agentops/guard/policy/example.yaml"
			_, commented, _ := strings.Cut(w.file(example), "\n\n")
			w.write(
				example,
				strings.NewReplacer("\n# ", "\n", "\n#\n", "\n").Replace("\n"+strings.ReplaceAll(commented, "#\n", "")),
			)
			w.guard("init").exits(0)
			w.guard("show").exits(0).says("db-pool-prod")
		},
		"each template loads, and Doctor has nothing against it": func(w *world) {
			w.must(os.Remove(w.path(policyFile)))
			w.newKey("*@example.com")
			for _, server := range []string{"postgres", "redis", "nginx"} {
				w.guard("init", "--template", server).exits(0)
				w.guard("show").exits(0).says(`"target_resource": "` + server)
			}
			w.doctor(0)
			w.guard("init", "--template", "mysql").exits(1).says("postgres, redis and nginx")
		},
		"the demo, and the steps that it prints": func(w *world) {
			w.env = append(w.env, "TMPDIR="+w.root, "TMP="+w.root)
			played := w.plain("guard", "init", "--demo").exits(0).
				says("RESULT block", "reads 56, requested 60", "reads 32, restored", "RESULT draft", "agentops cockpit")
			_, steps, _ := strings.Cut(played.stdout, "  cd ")
			folder, _, _ := strings.Cut(steps, "\n")
			w.root = strings.Trim(folder, "'")
			for line := range strings.Lines(steps) {
				if words := strings.Fields(line); len(words) > 1 && words[1] == "guard" {
					w.plain(words[1:]...).exits(0)
				}
			}
			w.guard("show", "db-pool-prod").says(`"pool_max": 48`)
			w.guard("init", "--demo").exits(0).is("compensated")
		},
	})
}
