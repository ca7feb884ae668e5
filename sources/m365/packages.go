package m365

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agentops/agentops/internal/checkout"
	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/sources"
)

// ReadPackages reads the app packages of a workspace. It needs no network.
func ReadPackages(tree *checkout.Tree) (sources.M365Agents, sources.Status) {
	var found sources.M365Agents
	var manifests []string
	err := tree.Walk(func(name string) {
		if isSourceManifest(tree.FS, name) {
			manifests = append(manifests, name)
		}
	})
	if err != nil {
		found.Unread = "not every folder could be searched for app packages: " + err.Error()
	}
	for _, name := range manifests {
		agent, err := readPackage(tree.FS, name)
		if err != nil {
			found.Unread = cmp.Or(found.Unread, err.Error())
		} else if agent != nil {
			found.Agents = append(found.Agents, *agent)
		}
	}
	if len(found.Agents) == 0 && found.Unread == "" {
		return found, sources.Status{
			State: sources.Disabled, Unused: true,
			Detail: "no app package in the repository, and the tenant is not switched on",
		}
	}
	return found, readStatus(found, "app package")
}

// readStatus never lets the count of a part stand for the whole.
func readStatus(found sources.M365Agents, noun string) sources.Status {
	detail := text.Count(len(found.Agents), noun)
	if found.Unread != "" {
		detail += ", and maybe more: " + found.Unread
	}
	return sources.Status{State: sources.OK, Detail: detail}
}

// isSourceManifest passes over the copies that packaging leaves in build/, which would repeat every finding.
func isSourceManifest(fsys fs.FS, name string) bool {
	if !strings.HasSuffix(name, ".json") || !strings.HasPrefix(strings.ToLower(path.Base(name)), "manifest") {
		return false
	}
	source, _, isBuilt := strings.Cut("/"+name, "/build/")
	return !isBuilt || !files.Exists(fsys, path.Join(".", source, "manifest.json"))
}

// readPackage returns nil for a manifest that is no agent's: many tools use that file name.
func readPackage(fsys fs.FS, name string) (*sources.M365Agent, error) {
	file, err := readDocument(fsys, name)
	// Its folder or its words tell whose it is, since a broken one has no keys to go by.
	hasWords := bytes.Contains(file.data, []byte(`"manifestVersion"`)) && bytes.Contains(file.data, []byte(`"copilot`))
	if !hasWords && !strings.EqualFold(path.Base(path.Dir(name)), "appPackage") {
		return nil, nil
	}
	var manifest appManifest
	if err == nil {
		err = file.decode(&manifest)
	}
	if err != nil {
		return nil, err
	}
	declarative := slices.Concat(manifest.Agents.Declarative, manifest.Extensions.Declarative)
	if len(declarative)+len(manifest.Agents.CustomEngine) == 0 {
		return nil, nil
	}
	developer := manifest.Developer
	title, _, _ := strings.Cut(manifest.Name.Short, "${{")
	agent := &sources.M365Agent{
		Name: cmp.Or(strings.TrimSpace(title), name), Key: name,
		PrivacyURL: file.setting(developer.PrivacyURL, developer.Name),
	}
	// In-house agents have no partner id, so one is expected only where the manifest shows that it is for the store.
	if manifest.Offer != nil || manifest.PublisherDocs != "" || developer.PartnerID.value != "" {
		agent.Publisher = file.setting(developer.PartnerID, developer.Name)
	}
	for _, reference := range declarative {
		definition, err := readNamed(fsys, reference.File, path.Dir(name))
		if err == nil {
			err = definition.addTo(agent, func(plugin string) (document, error) {
				return readNamed(fsys, plugin, path.Dir(definition.file), path.Dir(name))
			})
		}
		if err != nil {
			agent.ActionsUnread, agent.Label = err.Error(), &sources.Read[sources.M365Setting]{Unread: err.Error()}
		}
	}
	return agent, nil
}

// readNamed reads a file that a manifest names, from the first of the folders that has it.
func readNamed(fsys fs.FS, name string, folders ...string) (file document, err error) {
	for _, folder := range folders {
		file, err = readDocument(fsys, path.Join(folder, strings.ReplaceAll(name, `\`, "/")))
		if !files.Absent(err) {
			break
		}
	}
	return file, err
}

func readDocument(fsys fs.FS, name string) (document, error) {
	data, err := files.ReadText(fsys, name)
	return document{name, data}, err
}
