package checkout

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/internal/files"
)

// objects reads the files and folders of a repository's commits on demand, from one `git cat-file` process.
type objects struct {
	mutex   sync.Mutex
	catFile *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
	loaded  map[string]*object // by binary id
	held    int64              // bytes loaded since the last forgetting
	spills  []*os.File
}

// object is the content of a file or link, or the entries of a folder in name order.
type object struct {
	content io.ReaderAt
	size    int64
	entries []entry
}

// entry is a name in a folder.
type entry struct {
	name string
	id   string // binary; empty for a submodule, which is an empty folder, as in a fresh clone
	mode fs.FileMode
}

func startObjects(catFile *exec.Cmd) (*objects, error) {
	ask, askErr := catFile.StdinPipe()
	answers, answersErr := catFile.StdoutPipe()
	if err := cmp.Or(askErr, answersErr, catFile.Start()); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	loaded := map[string]*object{"": {}}
	return &objects{catFile: catFile, ask: ask, answers: bufio.NewReader(answers), loaded: loaded}, nil
}

func (o *objects) close() {
	o.ask.Close()
	_ = o.catFile.Wait() // every answer has been read
	for _, spill := range o.spills {
		spill.Close()
		os.Remove(spill.Name())
	}
}

func (o *objects) load(e entry) (*object, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if known := o.loaded[e.id]; known != nil {
		return known, nil
	}
	question := "%x\n"
	if e.mode.IsDir() {
		question = "%x^{tree}\n" // the root goes by its commit's id
	}
	_, err := fmt.Fprintf(o.ask, question, e.id)
	header, readErr := o.answers.ReadString('\n')
	var id, kind string
	var size int64
	if _, scanErr := fmt.Sscan(header, &id, &kind, &size); cmp.Or(err, readErr, scanErr) != nil {
		return nil, errors.New("the clone lacks its content; fetch the base revision in full")
	}
	body, read := &io.LimitedReader{R: o.answers, N: size}, &object{}
	if e.mode.IsDir() {
		read.entries, err = readFolder(body, size, len(e.id))
	} else {
		read.size = size
		read.content, err = o.keep(body, size)
	}
	// What was not kept is skipped with the closing newline, so that the next answer starts at its header.
	if _, skipErr := o.answers.Discard(int(body.N) + 1); cmp.Or(err, skipErr) != nil {
		return nil, cmp.Or(err, skipErr)
	}
	o.remember(e.id, read, size)
	return read, nil
}

// remember forgets what is quick to read again whenever it has piled up, since a large repository is read only once.
func (o *objects) remember(id string, read *object, size int64) {
	const most, longFolder = 1 << 20, 1000
	o.held += size
	if o.held > most {
		o.held = 0
		maps.DeleteFunc(o.loaded, func(id string, old *object) bool {
			_, spilled := old.content.(*os.File)
			return id != "" && !spilled && len(old.entries) < longFolder
		})
	}
	o.loaded[id] = read
}

// readFolder reads a tree object: for each entry a mode, a space, a name, a zero byte and an id.
func readFolder(body io.Reader, size int64, idSize int) ([]entry, error) {
	data := make([]byte, size)
	if _, err := io.ReadFull(body, data); err != nil {
		return nil, err
	}
	var entries []entry
	for rest := string(data); rest != ""; rest = rest[idSize:] {
		var head string
		head, rest, _ = strings.Cut(rest, "\x00")
		if len(rest) < idSize {
			return nil, errors.New("its Git object is damaged")
		}
		mode, name, _ := strings.Cut(head, " ")
		e := entry{name: name, id: rest[:idSize]}
		switch strings.TrimPrefix(mode, "0") {
		case "40000":
			e.mode = fs.ModeDir
		case "160000":
			e.mode, e.id = fs.ModeDir, ""
		case "120000":
			e.mode = fs.ModeSymlink
		}
		entries = append(entries, e)
	}
	// Git sorts a folder as "name/".
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	return entries, nil
}

// keep holds a small file in memory, and a large one, such as a baseline, in a temporary file.
func (o *objects) keep(body io.Reader, size int64) (io.ReaderAt, error) {
	if size <= files.MaxWhole/16 {
		data := make([]byte, size)
		_, err := io.ReadFull(body, data)
		return bytes.NewReader(data), err
	}
	spill, err := os.CreateTemp("", "agentops-base-")
	if err != nil {
		return nil, err
	}
	o.spills = append(o.spills, spill)
	_, err = io.CopyN(spill, body, size)
	return spill, err
}
