package workspace

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentops/agentops/internal/text"
)

// readParameters finds the Landing Zone's deployment mode, and whether its network is isolated.
func (r *zoneReader) readParameters() {
	var file struct {
		Parameters map[string]struct {
			Value jsontext.Value `json:"value"`
		} `json:"parameters"`
	}
	name, content := r.readInfra("main.parameters.json")
	if content != "" {
		r.zone.IsolationUnknown = reason(decodeJSON(name, []byte(content), &file))
	}
	r.zone.DeploymentMode = "unknown"
	var mainSwitch, otherSwitches []string
	for _, key := range slices.Sorted(maps.Keys(file.Parameters)) {
		value := r.expand(strings.Trim(string(file.Parameters[key].Value), `"`))
		switch plain := plainName(key); {
		case plain == "deploymentmode" && value != "" && !strings.Contains(value, "${"):
			r.zone.DeploymentMode = value
		case plain == "networkisolation":
			mainSwitch = append(mainSwitch, value)
		case namesPrivateNetwork(plain):
			otherSwitches = append(otherSwitches, value)
		}
	}
	// The Landing Zone's Bicep names every private part whether or not it is deployed, so the parameters decide.
	switches := mainSwitch
	if switches == nil {
		switches = otherSwitches
	}
	if switches == nil && r.zone.IsolationUnknown == "" {
		_, bicep := r.readInfra("main.bicep")
		r.zone.Isolated = bicepIsolates(bicep)
	} else if slices.ContainsFunc(switches, func(value string) bool { return strings.EqualFold(value, "true") }) {
		r.zone.Isolated = true
	} else if i := slices.IndexFunc(switches, hasVariable); i >= 0 {
		r.zone.IsolationUnknown = fmt.Sprintf("%s leaves network isolation to %s, which is not set", name, switches[i])
	}
}

func (r *zoneReader) readInfra(file string) (name, content string) {
	for _, folder := range []string{".", r.infraFolder} {
		name = path.Join(folder, file)
		if fs.ValidPath(name) {
			content = r.read(name)
		}
		if content != "" {
			break
		}
	}
	return name, content
}

// expand fills in ${VAR} and ${VAR=default} as azd does, and leaves the others standing. Of the environment it takes
// only the words that these parameters can have, so that a parameter cannot copy a secret into a report.
func (r *zoneReader) expand(value string) string {
	return os.Expand(value, func(reference string) string {
		name, fallback, _ := strings.Cut(strings.NewReplacer(":-", "=", ":=", "=").Replace(reference), "=")
		set := strings.ToLower(strings.TrimSpace(r.getenv(name)))
		if !slices.Contains([]string{"true", "false", "standalone", "ailz-integrated"}, set) {
			set = ""
		}
		return cmp.Or(set, fallback, "${"+name+"}")
	})
}

func plainName(s string) string {
	return strings.ToLower(strings.NewReplacer("_", "", " ", "").Replace(s))
}

func namesPrivateNetwork(plain string) bool {
	return text.ContainsAny(plain, "networkisolation", "privateendpoint", "azurefirewall", "bastion", "jumpbox",
		"acrtask", "hubintegration")
}

// bicepIsolates goes by the default of the main switch, or else by what the template declares.
func bicepIsolates(bicep string) bool {
	code := regexp.MustCompile(`(?s:/\*.*?\*/)|(?m:(^|\s)//.*|^\s*@description\(.*)`).ReplaceAllString(bicep, "")
	declaration := regexp.MustCompile(`(?i)param\s+network_?isolation\s+\w+\s*=\s*'?(\w+)`)
	if preset := declaration.FindStringSubmatch(code); preset != nil {
		return preset[1] == "true"
	}
	return namesPrivateNetwork(plainName(code))
}

func hasVariable(value string) bool { return strings.Contains(value, "${") }
