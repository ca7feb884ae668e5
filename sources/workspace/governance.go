package workspace

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
)

const maxArtifact = 5 << 20

// artifactKind says where one kind of governance file is, and what it holds.
type artifactKind struct {
	name       string
	configured []string
	patterns   []string // tried when no path is configured
	extensions []string // of what the patterns find; nil for any
	nameKeys   []string
}

func readGovernance(request Request, config config) sources.Governance {
	finder := finder{request: request, config: config, folders: map[string]sources.Read[[]string]{}}
	return sources.Governance{
		Assert: finder.read(artifactKind{
			name: "assert", configured: config.AssertPath,
			nameKeys: []string{"evaluation_name", "name", "policy_name", "id"},
			patterns: []string{".assert/*", "assert/*", "*assert*"}, extensions: []string{".yml", ".yaml", ".json"},
		}),
		ACS: finder.read(artifactKind{
			name: "acs", configured: config.ACSPath, nameKeys: []string{"name", "id", "title"},
			patterns: []string{"acs.y*ml", "agent-control.y*ml", ".acs/*"}, extensions: []string{".yml", ".yaml"},
		}),
		RedTeam: finder.read(artifactKind{
			name: "redteam", configured: config.RedTeamPath, nameKeys: []string{"campaign", "name", "title", "id"},
			patterns: []string{
				".agentops/governance/redteam-plan.md", ".agentops/governance/redteam-results.*",
				"redteam-plan.md", "redteam-results.*", "red-team-plan.md", "red-team-results.*",
			},
		}),
	}
}

type finder struct {
	request Request
	config  config
	folders map[string]sources.Read[[]string] // the patterns share a few folders
}

// read sums up the first file of a kind, and looks for a failure in them all.
func (f finder) read(kind artifactKind) sources.Artifact {
	configured := slashPath(cmp.Or(kind.configured...)) // empty for a setting that is left blank
	artifact := sources.Artifact{
		SummaryVersion: 1, Kind: kind.name, SchemaVersion: "unknown", Configured: configured != "",
		Status: sources.FileNotConfigured, Message: "No file is configured, and none was found.",
	}
	var names, others []string
	var err error
	if artifact.Configured {
		artifact.At = f.config.at(kind.name + "_path")
		names, err = f.resolve(configured)
		for _, entry := range kind.configured[1:] {
			more, _ := f.resolve(slashPath(entry))
			others = append(others, more...)
		}
	} else {
		names, err = f.discover(kind)
		others = []string{".agentops/" + kind.name + "/latest.json"} // where the Python tool's scans write
	}
	if len(names) > 0 {
		artifact.Path = &names[0]
	}
	if len(names) > 0 && err == nil {
		artifact.At = sources.Location{File: names[0], Line: 1}
		err = summarise(f.request.Tree.FS, kind, &artifact)
	}
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		artifact.At.Line = cmp.Or(fault.Line, artifact.At.Line)
	}
	if err != nil {
		artifact.Status, artifact.Message, artifact.Unread = statusOf(err), err.Error(), unreadable(err) != ""
	}
	artifact.Failures = f.failures(slices.Concat(names, others))
	return artifact
}

// failures takes files whose names differ only in their digits for scans of different days, of which the last counts.
func (f finder) failures(names []string) (failures []sources.RecordedFailure) {
	last := map[string]string{}
	for _, name := range names {
		scan := strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "#")
		if other := last[scan]; cmp.Or(cmp.Compare(len(name), len(other)), cmp.Compare(name, other)) > 0 {
			last[scan] = name
		}
	}
	for _, name := range slices.Sorted(maps.Values(last)) {
		file, err := readArtifact(f.request.Tree.FS, name)
		if err != nil {
			continue
		}
		if says, found := recordedFailure(name, file.text, file.root); found {
			failure := sources.RecordedFailure{File: name, Line: max(says.line, 1), Says: says.String()}
			failures = append(failures, failure)
		}
	}
	return failures
}

// resolve returns the files that a configured path stands for or, with an error, that path.
func (f finder) resolve(name string) ([]string, error) {
	if relative, inside := f.request.Dir.Rel(name); inside && filepath.IsAbs(name) {
		name = relative
	}
	itself := []string{name}
	if !fs.ValidPath(name) {
		return itself, invalid(name, 0, "it is outside the workspace")
	}
	if info, err := fs.Stat(f.request.Tree.FS, name); files.Absent(err) {
		return itself, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	} else if err != nil || !info.IsDir() {
		return itself, nil //nolint:nilerr // opening the file says what is wrong
	}
	candidates := list(f.request.Tree.FS, name, ".yml", ".yaml", ".json", ".md")
	switch {
	case candidates.Unread != "":
		return itself, errors.New(candidates.Unread)
	case len(candidates.Value) == 0:
		return itself, invalid(name, 0, "the folder holds no YAML, JSON or Markdown file")
	}
	return candidates.Value, nil
}

// discover returns the matches in path order.
func (f finder) discover(kind artifactKind) ([]string, error) {
	var found []string
	for _, pattern := range kind.patterns {
		folder := path.Dir(pattern)
		listing, listed := f.folders[folder]
		if !listed {
			listing = list(f.request.Tree.FS, folder)
			f.folders[folder] = listing
		}
		if listing.Unread != "" {
			return nil, errors.New(listing.Unread)
		}
		for _, name := range listing.Value {
			if matches, _ := path.Match(pattern, name); matches && hasExtension(name, kind.extensions...) {
				found = append(found, name)
			}
		}
	}
	slices.Sort(found)
	return found, nil
}

// artifactFile has its bytes even if they could not be parsed.
type artifactFile struct {
	bytes, text []byte
	root        *yaml.Node
}

func readArtifact(fsys fs.FS, name string) (artifactFile, error) {
	data, err := files.Read(fsys, name)
	switch {
	case errors.Is(err, fs.ErrPermission) || files.Absent(err):
		return artifactFile{}, err
	case err != nil: // too large, or a link that leads outside
		return artifactFile{}, invalid(name, 0, strings.TrimPrefix(err.Error(), name+": "))
	case len(data) > maxArtifact:
		return artifactFile{}, invalid(name, 0, fmt.Sprintf("larger than the limit of %d MiB", maxArtifact>>20))
	}
	file := artifactFile{bytes: data}
	file.text, err = io.ReadAll(files.Text(bytes.NewReader(data)))
	if err == nil {
		file.root, err = parseArtifact(name, file.text)
	}
	return file, err
}

func summarise(fsys fs.FS, kind artifactKind, artifact *sources.Artifact) error {
	file, err := readArtifact(fsys, *artifact.Path)
	if file.bytes != nil {
		artifact.SHA256, artifact.Size = new(fmt.Sprintf("%x", sha256.Sum256(file.bytes))), new(len(file.bytes))
	}
	if err != nil {
		return err
	}
	artifact.SchemaVersion = cmp.Or(firstText(file.root, "version", "schema_version", "spec_version"), "unknown")
	if title := firstText(file.root, kind.nameKeys...); title != "" {
		artifact.Name = &title
	}
	artifact.Status, artifact.Message = sources.FilePresent, "Found."
	if kind.name != "acs" {
		artifact.Counts = map[string]int{}
		findCounts(file.root, artifact.Counts)
		return nil
	}
	artifact.CheckpointsCovered, artifact.CheckpointsMissing = checkpoints(file.root)
	if len(artifact.CheckpointsMissing) > 0 {
		artifact.Status, artifact.Message = sources.FilePartial, "Checkpoints are missing."
	}
	return nil
}
