package receipt

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/agentops/agentops/guard/approval"
	"github.com/agentops/agentops/guard/document"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a flag on the command line still wins
	m.Run()
}

func stored(t testing.TB) ([]byte, approval.Signers) {
	folder := os.DirFS("../testdata/stored")
	signers, signersErr := approval.LoadSigners(folder, approval.SignersFile)
	data, err := os.ReadFile("../testdata/stored/" + File)
	if err := errors.Join(err, signersErr); err != nil {
		t.Fatal(err)
	}
	return data, signers
}

func read(data []byte, signers approval.Signers) (*Log, error) {
	return Read(fstest.MapFS{File: {Data: data}}, Options{Signers: signers})
}

func TestNoEditGoesUnseen(t *testing.T) {
	data, signers := stored(t)
	lastLine := bytes.LastIndexByte(data[:len(data)-1], '\n')
	rapid.Check(t, func(t *rapid.T) {
		edited := bytes.Clone(data)
		edited[rapid.IntRange(0, lastLine).Draw(t, "at")] ^= byte(rapid.IntRange(1, 255).Draw(t, "bits"))
		if _, err := read(edited, signers); !errors.As(err, new(*Damage)) {
			t.Fatalf("got %v", err)
		}
	})
}

func TestALogCutAnywhereKeepsItsWholeRows(t *testing.T) {
	data, signers := stored(t)
	rapid.Check(t, func(t *rapid.T) {
		end := rapid.IntRange(0, len(data)-1).Draw(t, "end")
		log, err := read(data[:end], signers)
		if want := bytes.Count(data[:end+1], []byte("\n")); err != nil || log.Head().Seq != want {
			t.Fatalf("read %d of %d rows: %v", log.Head().Seq, want, err)
		}
	})
}

// The writer would cut off all that follows a line that passed for torn.
func TestAFailedReadIsNoTornLine(t *testing.T) {
	data, signers := stored(t)
	log, _ := read(nil, signers)
	failure := errors.New("input/output error")
	err := log.scan(io.MultiReader(bytes.NewReader(data[:100]), iotest.ErrReader(failure)))
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

// FuzzRead links up whatever lines it is given, so that it gets past the chain to the code behind it.
func FuzzRead(f *testing.F) {
	data, _ := stored(f)
	lines := bytes.SplitAfter(data, []byte("\n"))
	for _, line := range lines {
		f.Add(append(bytes.Clone(lines[0]), line...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		linked, prev := []byte{}, document.FormatHash([32]byte{})
		for i, line := range bytes.Split(data, []byte("\n")) {
			if row, _ := document.Parse(line); row.Members() != nil {
				members := row.Members()
				delete(members, "sig")
				members["prev"] = document.Of(prev)
				members["seq"], _ = document.Parse(document.Canonical(i + 1))
				line = document.Canonical(members)
			}
			linked, prev = append(append(linked, line...), '\n'), document.HashBytes(line)
		}
		log, err := read(linked, approval.Signers{})
		if err != nil && !errors.As(err, new(*Damage)) {
			t.Fatal(err)
		}
		for _, c := range log.Candidates {
			rows, _ := log.RowsOf(c)
			for _, row := range rows {
				if _, err := Explain(row); err != nil && !errors.As(err, new(*Damage)) {
					t.Fatal(err)
				}
			}
		}
	})
}
