package formats

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/sources/results/columns"
)

var now = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parseAs(name, content string, config columns.Config) Result {
	open := func(use func(*io.SectionReader) error) error {
		return use(io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))))
	}
	return Read(File{Name: name, Open: open, Columns: &config}, false)
}

func parse(content string) ([]*evals.Run, error) {
	found := parseAs(RunFile, content, columns.Config{})
	return found.Runs, found.Err
}

func parseOne(t testing.TB, content string) *evals.Run {
	t.Helper()
	return oneRun(t, RunFile, content)
}

func oneRun(t testing.TB, name, content string) *evals.Run {
	t.Helper()
	f := parseAs(name, content, columns.Config{})
	if f.Err != nil || len(f.Runs) != 1 {
		t.Fatalf("got %d runs, and the error %v", len(f.Runs), f.Err)
	}
	return f.Runs[0]
}

// zipOf takes names and contents in turn.
func zipOf(t testing.TB, method uint16, members ...string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	archive.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor())
	for i := 0; i < len(members); i += 2 {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: members[i], Method: method})
		must(t, err)
		_, err = member.Write([]byte(members[i+1]))
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}
