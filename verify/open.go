package verify

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/reporters/evidence"
)

// storedPack is a pack as it was found. Each file is read once, so what is checked is what was signed.
type storedPack struct {
	evidence.Pack
	folder string            // absolute
	files  map[string][]byte // those that are there
}

// open reads the pack in a folder. One of its files will do too, as will a workspace or an artifact that kept its
// paths.
func open(folder string) (*storedPack, error) {
	in := os.DirFS(folder)
	if slices.Contains(evidence.Files(), filepath.Base(folder)) {
		folder = filepath.Dir(folder)
	} else if !files.Exists(in, evidence.JSONFile) && files.Exists(in, evidence.DefaultFolder) {
		folder = filepath.Join(folder, evidence.DefaultFolder)
	}
	pack := &storedPack{files: map[string][]byte{}}
	if err := pack.read(folder); err != nil && !files.Absent(err) {
		return nil, err
	}
	data, found := pack.files[evidence.JSONFile]
	if !found {
		return nil, fmt.Errorf("%s has no %s; pass the pack's folder, or make one with %s",
			folder, evidence.JSONFile, makePack)
	}
	err := json.UnmarshalRead(files.Text(bytes.NewReader(data)), &pack.Pack, jsontext.AllowDuplicateNames(true))
	switch name := filepath.Join(folder, evidence.JSONFile); {
	case pack.Version > evidence.Version:
		return nil, fmt.Errorf("%s was made by a newer agentops; upgrade to read it", name)
	case err != nil, pack.Version == 0, pack.Status == "":
		return nil, fmt.Errorf("%s is cut short, was edited, or is no evidence pack; download or make it again", name)
	case len(pack.Doctor.Provenance.Files) == 0:
		return nil, fmt.Errorf("the pack in %s does not record what it was made from, as the Python tool's do not; "+
			"make a new one with %s", folder, makePack)
	}
	return pack, nil
}

func (p *storedPack) read(folder string) error {
	dir, err := files.OpenDir(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	p.folder = dir.Path
	for _, name := range evidence.Files() {
		data, err := files.Read(dir.FS(), name)
		if files.Absent(err) {
			continue
		}
		if err != nil {
			return err
		}
		p.files[name] = data
	}
	return nil
}
