package m365

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/sources"
)

type appManifest struct {
	Name struct {
		Short string `json:"short"`
	} `json:"name"`
	Developer struct {
		Name       field `json:"name"`
		PrivacyURL field `json:"privacyUrl"`
		PartnerID  field `json:"mpnId"`
	} `json:"developer"`
	Offer         *struct{} `json:"subscriptionOffer"`
	PublisherDocs string    `json:"publisherDocsUrl"`
	Agents        struct {
		Declarative  []fileReference `json:"declarativeAgents"`
		CustomEngine []struct{}      `json:"customEngineAgents"`
	} `json:"copilotAgents"`
	Extensions struct {
		Declarative []fileReference `json:"declarativeCopilots"`
	} `json:"copilotExtensions"`
}

type fileReference struct {
	File string `json:"file"`
}

type agentManifest struct {
	Capabilities []struct {
		Name field `json:"name"`
	} `json:"capabilities"`
	Label struct {
		ID field `json:"id"`
	} `json:"sensitivity_label"`
	Actions []struct {
		File     string    `json:"file"`
		Runtimes []runtime `json:"runtimes"` // of a plugin that is written inline
	} `json:"actions"`
}

type pluginManifest struct {
	Runtimes []runtime `json:"runtimes"`
}

type runtime struct {
	Type field `json:"type"`
	Auth struct {
		Type field `json:"type"`
	} `json:"auth"`
	Spec struct {
		URL string `json:"url"`
	} `json:"spec"`
}

// field is a scalar and where it ends in its file. The offset is 0 if the key is absent.
type field struct {
	value  string
	offset int64
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (f *field) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var value any
	err := json.UnmarshalDecode(decoder, &value)
	f.offset = decoder.InputOffset()
	if value != nil {
		f.value = strings.TrimSpace(fmt.Sprint(value))
	}
	return err
}

// document is a manifest's text. One from the tenant has no file.
type document struct {
	file string
	data []byte
}

func (d document) decode(into any) error {
	err := json.Unmarshal(d.data, into, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s: the value at %q has the wrong type", d.name(wrong.ByteOffset), wrong.JSONPointer)
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s: not valid JSON; look for a comment, a stray comma or a cut", d.name(broken.ByteOffset))
	}
	return err
}

func (d document) name(offset int64) string {
	return cmp.Or(d.at(offset).String(), "an agent's definition")
}

func (d document) at(offset int64) sources.Location {
	if d.file == "" {
		return sources.Location{}
	}
	return sources.Location{File: d.file, Line: 1 + bytes.Count(d.data[:min(offset, int64(len(d.data)))], []byte("\n"))}
}

// setting reads a field, which is placed beside a neighbour if it is absent.
func (d document) setting(f, neighbour field) *sources.Read[sources.M365Setting] {
	at := d.at(cmp.Or(f.offset, neighbour.offset))
	if isTemplate(f.value) {
		return &sources.Read[sources.M365Setting]{
			Unread: fmt.Sprintf("%s is filled in only when the app is packaged", at),
		}
	}
	return &sources.Read[sources.M365Setting]{Value: sources.M365Setting{Value: f.value, At: at}}
}

func isTemplate(value string) bool {
	return strings.Contains(value, "${{") || strings.Contains(value, "$[")
}

// addTo adds a declarative agent's label and actions. Open reads a plugin file that the agent names.
func (d document) addTo(agent *sources.M365Agent, open func(file string) (document, error)) error {
	var manifest agentManifest
	if err := d.decode(&manifest); err != nil {
		return err
	}
	for _, capability := range manifest.Capabilities {
		if strings.EqualFold(capability.Name.value, "EmbeddedKnowledge") &&
			(agent.Label == nil || agent.Label.Value.Value != "") {
			agent.Label = d.setting(manifest.Label.ID, capability.Name)
		}
	}
	for _, action := range manifest.Actions {
		d.addActions(agent, action.Runtimes)
		if action.File == "" {
			continue
		}
		var plugin pluginManifest
		file, err := open(action.File)
		if err == nil {
			err = file.decode(&plugin)
		}
		if err != nil {
			agent.ActionsUnread = err.Error()
			continue
		}
		file.addActions(agent, plugin.Runtimes)
	}
	return nil
}

func (d document) addActions(agent *sources.M365Agent, runtimes []runtime) {
	for _, r := range runtimes {
		auth := d.setting(r.Auth.Type, r.Type)
		switch {
		case strings.EqualFold(r.Type.value, "LocalPlugin"): // an Office add-in calls no service
			continue
		case auth.Unread != "":
			agent.ActionsUnread = auth.Unread
			continue
		}
		address, _, _ := strings.Cut(r.Spec.URL, "?")
		if address == "" { // its description is inline
			address = "the " + r.Type.value + " service of " + cmp.Or(d.file, "its definition")
		}
		// A runtime with no auth block has no credentials to send either.
		anonymous := strings.EqualFold(cmp.Or(auth.Value.Value, "None"), "None")
		action := sources.M365Action{Name: address, Anonymous: anonymous, At: auth.Value.At}
		isSame := func(a sources.M365Action) bool {
			return a.Name == action.Name && a.Anonymous == action.Anonymous
		}
		if !slices.ContainsFunc(agent.Actions, isSame) {
			agent.Actions = append(agent.Actions, action)
		}
	}
}
