package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/jsonscan"
	"github.com/agentops/agentops/internal/yamldoc"
	"github.com/agentops/agentops/sources"
)

// invalid is the error of a file that was read, and is not what it should be.
func invalid(name string, line int, problem string) error {
	return &yamldoc.Error{File: name, Line: line, Problem: problem}
}

// readJSON fills each of into from a file that holds one object.
func readJSON(fsys fs.FS, name string, into ...any) error {
	data, err := files.ReadText(fsys, name)
	if err != nil {
		return err
	}
	return decodeJSON(name, data, into...)
}

func decodeJSON(name string, data []byte, into ...any) error {
	// The parsers' own messages may quote the file.
	scanner := jsonscan.New(bytes.NewReader(data))
	object := scanner.Raw().Clone()
	if scanner.End() != nil {
		return invalid(name, scanner.Line(), "the JSON is broken or cut short here")
	}
	if object.Kind() != '{' {
		return invalid(name, 1, "expected a JSON object")
	}
	for _, target := range into {
		if err := json.Unmarshal(object, target, jsonscan.Lenient()); err != nil {
			problem := "it is nested too deeply"
			if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
				problem = string(semantic.JSONPointer) + " has the wrong type"
			}
			return invalid(name, 0, problem)
		}
	}
	return nil
}

// unreadable is reason, for a file whose content may also be at fault.
func unreadable(err error) string {
	if _, isInvalid := errors.AsType[*yamldoc.Error](err); isInvalid {
		return ""
	}
	return reason(err)
}

func statusOf(err error) sources.FileStatus {
	switch {
	case err == nil:
		return sources.FileOK
	case files.Absent(err):
		return sources.FileMissing
	}
	return sources.FileInvalid
}

func readTraces(fsys fs.FS) sources.Traces {
	var keys map[string]jsontext.Value
	var manifest struct {
		Lineage *sources.Lineage `json:"lineage"`
	}
	if err := readJSON(fsys, sources.TraceManifestFile, &keys, &manifest); err != nil {
		return sources.Traces{Status: statusOf(err), Error: reason(err), Unread: unreadable(err)}
	}
	return sources.Traces{Status: sources.FileOK, Keys: keys, Lineage: manifest.Lineage}
}

func readOfficialEval(fsys fs.FS) sources.OfficialEval {
	var metadata struct {
		sources.OfficialMetadata
		AgentIDs jsonNode `json:"agent_ids"` // one text with commas, or a list
	}
	if err := readJSON(fsys, sources.OfficialMetadataFile, &metadata); err != nil {
		return sources.OfficialEval{Status: statusOf(err), Error: reason(err)}
	}
	official := sources.OfficialEval{Status: sources.FileOK, Metadata: metadata.OfficialMetadata}
	var agents []string
	for _, id := range yamldoc.Items((*yaml.Node)(&metadata.AgentIDs)) {
		agents = append(agents, yamldoc.Text(id))
	}
	official.Metadata.AgentIDs = strings.Join(agents, ",")
	var result jsontext.Value
	var keys map[string]jsontext.Value
	err := readJSON(fsys, sources.OfficialResultFile, &result, &keys)
	official.ResultRecorded, official.ResultError = !files.Absent(err), reason(err)
	if err == nil {
		official.Result, official.Passed = result, officialOutcome(keys)
	}
	return official
}

func officialOutcome(result map[string]jsontext.Value) *bool {
	plain := strings.NewReplacer(`"`, "", "_", "", "-", "", " ", "")
	for _, key := range []string{"status", "outcome", "conclusion", "job_status"} {
		switch plain.Replace(strings.ToLower(string(result[key]))) {
		case "success", "succeeded":
			return new(true)
		case "failure", "failed", "cancelled", "canceled", "timedout":
			return new(false)
		}
	}
	return nil
}

func readIdentity(request Request, config config) sources.Identity {
	identity := sources.Identity{Declared: config.Identity != nil, At: config.at("identity")}
	if identity.Declared {
		identity.Verify, identity.DisplayName = config.Identity.Verify, strings.TrimSpace(config.Identity.DisplayName)
	}
	identity.AgentID = strings.TrimSpace(request.Getenv("AGENTOPS_ENTRA_AGENT_ID"))
	var record sources.IdentityRecord
	if err := readJSON(request.Tree.FS, sources.IdentityRecordFile, &record); err != nil {
		identity.Unread = unreadable(err)
	} else {
		identity.Record = &record
		identity.AgentID = cmp.Or(identity.AgentID, strings.TrimSpace(record.AppID))
		identity.DisplayName = cmp.Or(identity.DisplayName, strings.TrimSpace(record.DisplayName))
	}
	identity.DisplayName = cmp.Or(identity.DisplayName, evals.ParseTarget(config.Agent).Name, request.Tree.Name)
	return identity
}
