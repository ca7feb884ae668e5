package results

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources"
	"github.com/agentops/agentops/sources/results/formats"
)

// outcome lists the runs by id, then the unreadable files, with "!" before those that may be the newest.
func outcome(found evals.Results) (list []string) {
	for _, run := range found.Runs {
		list = append(list, run.ID)
	}
	for _, u := range found.Unreadable {
		list = append(list, map[bool]string{true: "!", false: "?"}[u.MayBeNewest]+strings.TrimPrefix(u.At.File,
			".agentops/results/"))
	}
	return list
}

func TestWhichFilesCount(t *testing.T) {
	id := func(hoursAgo int) string { return strings.TrimSuffix(folderOf(hoursAgo), "/") }
	good := func(hoursAgo int) string { return result(hoursAgo, "a", 4, 5) }
	cut := func(hoursAgo int) string { return good(hoursAgo)[:400] }
	azure := func(score int) string {
		return fmt.Sprintf(`{"rows": [{"inputs.query": "Q", "outputs.j.fluency": %d}], "metrics": {}}`, score)
	}
	const deep, latest = `{"testCases": [{"input": "Q"}], "testPassed": 1}`, "latest/results.json"
	for name, c := range map[string]struct {
		files tree
		want  []string
	}{
		"the time inside orders runs": {tree{"a/results.json": good(1), "b/results.json": good(2)}, []string{"b", "a"}},
		"a late timestamp wins": {
			tree{"a/results.json": strings.Replace(good(1), `"summary"`, `"timestamp": "2026-03-09", "summary"`, 1),
				"b/results.json": good(2)},
			[]string{"a", "b"},
		},
		"lookback counts per series": {
			tree{fileOf(9): result(9, "b", 4), fileOf(8): good(8), fileOf(2): good(2), fileOf(1): good(1)},
			[]string{id(9), id(2), id(1)},
		},
		"any file of the last hours may be a shard": {
			tree{fileOf(7): good(7), fileOf(2): good(2), fileOf(1): good(1)}, []string{id(7), id(2), id(1)},
		},
		"shards count as one run": {
			tree{
				fileOf(60): good(60), fileOf(40): good(40), fileOf(20): good(20),
				fileOf(2): result(2, "a", 4, 5, 5), fileOf(1): good(1),
			},
			[]string{id(40), id(20), id(2), id(1)},
		},
		"any depth": {
			tree{"ci/job 7/out/a.json": good(2), "2026-03-10/linux/results.json": good(1),
				"x/node_modules/a.json": "{"},
			[]string{"ci/job 7/out/a.json", "2026-03-10/linux"},
		},
		"a broken file deep down": {
			tree{fileOf(2): good(2), "a/b/c/out.json": "{"}, []string{id(2), "!a/b/c/out.json"},
		},
		"a run's own attachments": {tree{fileOf(1): good(1), folderOf(1) + "traces/1.json": "{"}, []string{id(1)}},
		"a model's date is not the run's": {
			tree{"2026-03-09.json": azure(4), "gpt-4.1-mini-2025-04-14.json": azure(2)},
			[]string{"2026-03-09.json", "gpt-4.1-mini-2025-04-14.json"},
		},
		"a clock that is ahead clears no broken run": {
			tree{fileOf(1): cut(1), fileOf(-3): good(-3)}, []string{id(-3), "!" + fileOf(1)},
		},
		"a table that repeats a runner's file": {
			tree{"a.json": azure(4), "a.csv": "x,y\n1,2\n", "b.csv": "input,fluency\nQ,4\n"},
			[]string{"a.json"},
		},
		"one with other scores is a run": {
			tree{"a.json": azure(4), "b.csv": "input,fluency\nQ,1\n"}, []string{"b.csv", "a.json"},
		},
		"or with other rows": {
			tree{"a.json": good(1), "a.csv": "input,fluency\nQ,1\n"}, []string{"a.json", "a.csv"},
		},
		"a table that cannot be placed": {tree{"a.json": good(1), "b.csv": "x,y\nq,2\n"}, []string{"a.json", "!b.csv"}},
		"a dataset is no run": {
			tree{"a.json": good(1), "b.csv": "input,expected\nQ,A\n"}, []string{"a.json", "?b.csv"},
		},
		"latest copies a sibling": {
			tree{fileOf(2): good(2), fileOf(1): good(1), latest: good(1)}, []string{id(2), id(1)},
		},
		"latest was saved again": {tree{fileOf(1): good(1), latest: good(1) + "\r\n"}, []string{id(1)}},
		"latest is a new run":    {tree{fileOf(2): good(2), latest: good(1)}, []string{id(2), "latest"}},
		"latest is stale":        {tree{fileOf(1): good(1), latest: good(2)}, []string{"latest", id(1)}},
		"latest differs at that time": {
			tree{fileOf(1): good(1), latest: result(1, "a", 5, 4)}, []string{id(1), "latest"},
		},
		"latest is damaged": {
			tree{fileOf(1): good(1), latest: strings.Replace(good(1), `"summary"`, `?summary"`, 1)},
			[]string{id(1), "!" + latest},
		},
		"latest is empty":         {tree{fileOf(1): good(1), latest: ""}, []string{id(1), "!" + latest}},
		"latest has no run":       {tree{fileOf(1): good(1), "latest/report.md": "x"}, []string{id(1), "!" + latest}},
		"the newest is cut short": {tree{fileOf(2): good(2), fileOf(1): cut(1)}, []string{id(2), "!" + fileOf(1)}},
		"the newest is missing":   {tree{fileOf(2): good(2), folderOf(1): ""}, []string{id(2), "!" + fileOf(1)}},
		"the newest is no run": {
			tree{fileOf(2): good(2), fileOf(1): `{"version": 1}`}, []string{id(2), "!" + fileOf(1)},
		},
		"an older run is empty": {tree{fileOf(2): "", fileOf(1): good(1)}, []string{id(1), "!" + fileOf(2)}},
		"by over a day":         {tree{fileOf(26): "", fileOf(1): good(1)}, []string{id(1), "?" + fileOf(26)}},
		"an older run moves up": {
			tree{fileOf(3): good(3), fileOf(2): cut(2), fileOf(1): good(1)}, []string{id(3), id(1), "?" + fileOf(2)},
		},
		"broken before the window": {
			tree{fileOf(40): "", fileOf(30): cut(30), fileOf(2): good(2), fileOf(1): good(1)}, []string{id(2), id(1)},
		},
		"another suite's is broken": {
			tree{fileOf(2): result(2, "b", 4, 5)[:400], fileOf(1): good(1)}, []string{id(1), "!" + fileOf(2)},
		},
		"however long ago": {
			tree{fileOf(90): result(90, "b", 4, 5)[:400], fileOf(1): good(1)}, []string{id(1), "!" + fileOf(90)},
		},
		"a run from the future": {
			tree{fileOf(-25): good(-25), fileOf(-1): good(-1)}, []string{id(-1), "!" + fileOf(-25)},
		},
		"side files are passed over": {
			tree{
				fileOf(1): good(1), folderOf(1) + "cloud.json": `{"dataset_path": "x"}`, folderOf(1) + "log.json": "",
				"notes/":   "",
				".gitkeep": "", "README": "text", "logs.json": "{}", ".deepeval-cache.json": "{}",
				".latest_test_run.json": `{"testRunLink": ""}`,
			},
			[]string{id(1)},
		},
		"content decides, not the extension": {
			tree{"gpt-4.1": azure(4), "out.txt": azure(4), "out.json.bak": azure(4), "log.txt": "{"},
			[]string{"gpt-4.1", "out.txt"},
		},
		"an old DeepEval export is empty": {tree{"20260309_101500": ""}, []string{"!20260309_101500"}},
		"a stray file is named": {
			tree{fileOf(1): good(1), "notes.json": `{"metrics": {}}`}, []string{id(1), "?notes.json"},
		},
		"a stray file is all": {tree{"notes.json": "[]"}, []string{"?notes.json"}},
		"a loose file is garbage": {
			tree{fileOf(1): good(1), "eval.json": "Error: quota"}, []string{id(1), "!eval.json"},
		},
		"a run with its own notes": {
			tree{"20260310/out.json": azure(4), "20260310/meta.json": "{}"}, []string{"20260310/out.json"},
		},
		"dates in names": {
			tree{"z-2026-03-01.jsonl": azure(4), "a_20260302_101500.json": azure(4), "m-2026-03-03.json": azure(4)},
			[]string{"z-2026-03-01.jsonl", "a_20260302_101500.json", "m-2026-03-03.json"},
		},
		"latest equals an older run": {
			tree{"2026-03-01.json": azure(2), "2026-03-02.json": azure(4), "latest.json": azure(2)},
			[]string{"2026-03-01.json", "2026-03-02.json", "latest.json"},
		},
		"DeepEval's copies count once": {
			tree{".latest_test_run.json": `{"testRunData": ` + deep + "}", ".latest_run_full.json": deep,
				"test_run_20260309_101500.json": deep},
			[]string{"test_run_20260309_101500.json"},
		},
		"DeepEval's last run is empty": {tree{".latest_test_run.json": ""}, []string{"!.latest_test_run.json"}},
	} {
		t.Run(name, func(t *testing.T) {
			request := workspace(t, c.files)
			request.Config.LookbackRuns = 2
			same(t, c.want, outcome(read(t, request)))
		})
	}
}

func TestTheStatusSaysWhatDatedARun(t *testing.T) {
	for want, contents := range map[string]tree{
		"1 run":                                  {"a.json": result(1, "a", 4)},
		"1 run; the newest is dated by its name": {"2026-03-01.json": fixture(t, "azure")},
		"1 run; the newest is dated by its modification time": {"a.json": fixture(t, "azure")},
	} {
		_, status, _ := Read(t.Context(), workspace(t, contents))
		same(t, want, status.Detail)
	}
}

func TestHashesTheRunsThatMayBeJudged(t *testing.T) {
	contents := tree{fileOf(90): result(90, "c", 4), fileOf(3): result(3, "a", 4), fileOf(2): result(2, "b", 4),
		fileOf(1): result(1, "a", 4)}
	request := workspace(t, contents)
	request.Hash = true
	var got []string
	for _, run := range read(t, request).Runs {
		got = append(got, run.SHA256)
	}
	hash := func(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(contents[name]))) }
	same(t, []string{hash(fileOf(90)), "", hash(fileOf(2)), hash(fileOf(1))}, got)
}

func TestPlaces(t *testing.T) {
	elsewhere := workspace(t, tree{fileOf(1): result(1, "a", 4), "bad.json": "{}"}).Dir.Abs(".agentops/results")
	request := workspace(t, tree{fileOf(2): result(2, "a", 4)})

	absolute := request
	absolute.Config.Path = elsewhere
	if runs := read(t, absolute).Runs; len(runs) != 1 ||
		runs[0].File != filepath.ToSlash(filepath.Join(elsewhere, fileOf(1))) {
		t.Errorf("an absolute folder gave %+v", runs)
	}
	given := request
	given.Paths = []string{filepath.Join(elsewhere, "bad.json"), request.Dir.Abs(".agentops/results"),
		request.Dir.Abs(".agentops/results/" + fileOf(2))}
	if found := read(t, given); len(found.Runs) != 1 || len(found.Unreadable) != 1 || !found.Unreadable[0].MayBeNewest {
		t.Errorf("overlapping paths gave %v", outcome(found))
	} else if found.Folder != request.Config.Path || found.RunFolders != 1 {
		t.Errorf("the configured folder, given by name, is %q with %d runs", found.Folder, found.RunFolders)
	}
	given.Paths = []string{filepath.Join(elsewhere, "typo")}
	if _, _, err := Read(t.Context(), given); err == nil || !strings.Contains(err.Error(), "typo") {
		t.Errorf("a missing path gave %v", err)
	}
	request.Config.Path = "../results"
	if _, status, _ := Read(t.Context(), request); status.State != sources.Failed {
		t.Errorf("a path out of the workspace gave %+v", status)
	}
}

func TestLinksStayInside(t *testing.T) {
	outside := workspace(t, tree{fileOf(1): result(1, "a", 4)}).Dir.Abs(".agentops/results")
	request := workspace(t, tree{fileOf(2): result(2, "a", 4), "file/": ""})
	for name, target := range map[string]string{
		"results/latest": folderOf(2), "results/folder": filepath.Join(outside, folderOf(1)),
		"results/file/results.json": filepath.Join(outside, fileOf(1)), "linked": outside,
	} {
		if err := os.Symlink(target, request.Dir.Abs(".agentops/"+name)); err != nil {
			t.Skip(err)
		}
	}
	found := read(t, request)
	if len(found.Runs) != 1 || len(found.Unreadable) != 2 || !strings.Contains(found.Unreadable[0].Reason, "link") {
		t.Errorf("got %v: %+v", outcome(found), found.Unreadable)
	}
	request.Config.Path = ".agentops/linked"
	if found, status, _ := Read(t.Context(), request); status.State != sources.Failed || len(found.Runs) > 0 {
		t.Errorf("a linked results folder gave %+v", status)
	}
}

func TestAFileOverTheLimitIsRefused(t *testing.T) {
	request := workspace(t, tree{fileOf(1): ""})
	must(t, os.Truncate(request.Dir.Abs(".agentops/results/"+fileOf(1)), formats.MaxFile+1))
	same(t, "larger than the limit of 2 GiB", read(t, request).Unreadable[0].Reason)
}

func TestAFileOfAnotherKindSaysWhatWasExpected(t *testing.T) {
	var otherZip bytes.Buffer
	archive := zip.NewWriter(&otherZip)
	must(t, archive.AddFS(fstest.MapFS{"notes.txt": {}}))
	must(t, archive.Close())
	for _, content := range []string{
		"frage,note\nWhy?,4\n", "<html>", `{"numbers": [1, 2], "metrics": {"a": 1}}`, otherZip.String(),
	} {
		reason := read(t, workspace(t, tree{"out.json": content})).Unreadable[0].Reason
		if !strings.Contains(reason, formats.Known) {
			t.Errorf("%q: %s", content, reason)
		}
	}
}

func TestTheStampChangesWithARun(t *testing.T) {
	request := workspace(t, tree{fileOf(1): result(1, "a", 4)})
	before := Stamp(request)
	must(t, os.Chtimes(request.Dir.Abs(".agentops/results/"+fileOf(1)), now, now.Add(time.Second)))
	if Stamp(request) == before {
		t.Error("the stamp missed a change")
	}
}

func BenchmarkRead(b *testing.B) {
	for _, shape := range []struct{ runs, rows int }{{10, 50}, {200, 500}, {1, 100_000}} {
		b.Run(fmt.Sprintf("%dx%d", shape.runs, shape.rows), func(b *testing.B) {
			contents := tree{}
			for hoursAgo := range shape.runs {
				contents[fileOf(hoursAgo)] = result(hoursAgo, "a", make([]float64, shape.rows)...)
			}
			contents["latest/results.json"] = contents[fileOf(0)]
			request := workspace(b, contents)
			for request.Hash = true; b.Loop(); {
				read(b, request)
			}
		})
	}
}
