package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

func tempDir(t *testing.T) *Dir {
	t.Helper()
	dir, err := OpenDir(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dir.Close() })
	return dir
}

func content(t *testing.T, dir *Dir, name string) string {
	t.Helper()
	data, err := Read(dir.FS(), name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadTextDropsByteOrderMarks(t *testing.T) {
	for _, saved := range []string{"é!", "\xef\xbb\xbfé!", "\xff\xfe\xe9\x00!\x00", "\xfe\xff\x00\xe9\x00!"} {
		got, err := ReadText(fstest.MapFS{"f": {Data: []byte(saved)}}, "f")
		if err != nil || string(got) != "é!" {
			t.Errorf("%q reads as %q, %v", saved, got, err)
		}
	}
}

func TestReadRefusesAFileOverTheLimit(t *testing.T) {
	_, err := Read(fstest.MapFS{"big": {Data: make([]byte, MaxWhole+1)}}, "big")
	if err == nil || err.Error() != "big: larger than the limit of 16 MiB" {
		t.Errorf("got %v", err)
	}
}

func TestLinksDoNotLeadOut(t *testing.T) {
	dir, outside := tempDir(t), tempDir(t)
	must(t, outside.Write("kept", []byte("kept")))
	if err := os.Symlink(outside.Path, dir.Abs("folder")); err != nil {
		t.Skip("no links here:", err)
	}
	for _, name := range []string{"report", "log"} {
		must(t, os.Symlink(outside.Abs("kept"), dir.Abs(name)))
	}
	if _, err := Read(dir.FS(), "report"); !strings.Contains(fmt.Sprint(err), "leads out") || Absent(err) {
		t.Errorf("reading through a link gives %v", err)
	}
	if dir.Write("folder/kept", nil) == nil || dir.Write(dir.Abs("folder/kept"), nil) == nil ||
		dir.AppendLine("log", []byte("x\n")) == nil {
		t.Error("a write through a link succeeded")
	}
	must(t, dir.Write("report", []byte("new")))
	if got := content(t, outside, "kept") + content(t, dir, "report"); got != "keptnew" {
		t.Errorf("got %q", got)
	}
}

func TestANameOutsideIsCalledThat(t *testing.T) {
	if _, err := Read(tempDir(t).FS(), "../x"); fmt.Sprint(err) != "../x: outside the workspace" {
		t.Errorf("got %v", err)
	}
}

func TestAFolderIsNotReplaced(t *testing.T) {
	dir := tempDir(t)
	must(t, dir.Write("a/b", nil))
	if got := fmt.Sprint(dir.Write("a", nil)); got != "cannot write a: that is a folder; name a file" {
		t.Errorf("got %s", got)
	}
}

func TestWriteToAPathOutside(t *testing.T) {
	dir, outside := tempDir(t), tempDir(t)
	must(t, dir.Write(filepath.Join(outside.Path, "a", "b"), []byte("x")))
	if got := content(t, outside, "a/b"); got != "x" {
		t.Errorf("got %q", got)
	}
}

func TestParallelAppendsAfterATornLine(t *testing.T) {
	dir := tempDir(t)
	must(t, dir.Write("a/log", []byte("torn")))
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if err := dir.AppendLine("a/log", fmt.Appendf(nil, "%09000d\n", i)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	lines := strings.Split(strings.TrimSpace(content(t, dir, "a/log")), "\n")
	if len(lines) != 21 || lines[0] != "torn" {
		t.Fatalf("got %d lines, the first of %d bytes", len(lines), len(lines[0]))
	}
	for _, line := range lines[1:] {
		if len(line) != 9000 {
			t.Errorf("a line has %d bytes", len(line))
		}
	}
}

func TestAnAbsoluteLinkThatStaysInsideIsRead(t *testing.T) {
	dir := tempDir(t)
	must(t, dir.Write("run/results.json", []byte("x")))
	if err := os.Symlink(dir.Abs("run"), dir.Abs("latest")); err != nil {
		t.Skip("no links here:", err)
	}
	if got := content(t, dir, "latest/results.json"); got != "x" {
		t.Errorf("got %q", got)
	}
}
