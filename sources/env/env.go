// Package env looks up Doctor's own settings in the process environment and the workspace's env files. What a file
// says is never exported, so the repository cannot steer the SDKs or the programs that they start.
package env

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/joho/godotenv"

	"github.com/agentops/agentops/internal/files"
)

// Env is the settings of one workspace.
type Env struct {
	process   func(name string) (string, bool)
	azd, file envFile

	// Unread says which env file could not be read, and so may hold a setting that looks absent.
	Unread string
}

type envFile struct {
	name   string
	values map[string]string
}

// Setting is a value and where it came from. The zero Setting is unset.
type Setting struct {
	Value      string
	From       string // a config key or a variable, for messages
	Configured bool   // agent.yaml names the value or its variable; otherwise it is inferred
	Private    bool   // a variable's value, which may be any secret until its form is checked
}

// Load reads the azd environment, and the first of it, .agentops/.env and .env that adds a variable to the process's.
func Load(fsys fs.FS, process func(name string) (string, bool)) *Env {
	e := &Env{process: process}
	if name := AzdFile(fsys, process); name != "" {
		e.azd = e.read(fsys, name)
	}
	e.file = e.azd
	for _, name := range []string{".agentops/.env", ".env"} {
		if !e.addsVariable(e.file) {
			e.file = e.read(fsys, name)
		}
	}
	return e
}

// AzdFile returns the env file of the active azd environment, which may not exist yet, or "" if none is active.
func AzdFile(fsys fs.FS, process func(name string) (string, bool)) string {
	var config struct {
		Default string `json:"defaultEnvironment"`
	}
	if data, err := files.ReadText(fsys, ".azure/config.json"); err == nil {
		_ = json.Unmarshal(data, &config) // a broken file names no default
	}
	chosen, _ := process("AZURE_ENV_NAME")
	if name := cmp.Or(usable(chosen), config.Default); name != "" {
		if !fs.ValidPath(name) || strings.ContainsAny(name, `/\`) {
			return ""
		}
		return path.Join(".azure", name, ".env")
	}
	if found, _ := fs.Glob(fsys, ".azure/*/.env"); len(found) == 1 {
		return found[0]
	}
	return ""
}

func (e *Env) read(fsys fs.FS, name string) envFile {
	if info, err := fs.Stat(fsys, name); files.Absent(err) || err == nil && info.IsDir() {
		return envFile{} // .env is also a common name for a Python virtual environment
	}
	data, err := files.ReadText(fsys, name)
	if err != nil {
		e.Unread = cmp.Or(e.Unread, err.Error())
	}
	file := envFile{name: name, values: map[string]string{}}
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		// These files belong to other tools too, so a line that only they understand must not hide the rest.
		if pair, err := godotenv.Unmarshal(line); err == nil {
			maps.Copy(file.values, pair)
		}
	}
	delete(file.values, "")
	return file
}

func (e *Env) addsVariable(file envFile) bool {
	for name := range file.values {
		if _, set := e.process(name); !set {
			return true
		}
	}
	return false
}

// Get returns the first of the variables that has a value. The process hides the file, even with an empty value.
func (e *Env) Get(names ...string) Setting {
	for _, name := range names {
		setting := e.file.get(name)
		if value, set := e.process(name); set {
			setting = variable(value, name)
		}
		if setting.Value != "" {
			return setting
		}
	}
	return Setting{}
}

// Azd is Get for the azd environment alone.
func (e *Env) Azd(names ...string) Setting {
	for _, name := range names {
		if setting := e.azd.get(name); setting.Value != "" {
			return setting
		}
	}
	return Setting{}
}

// Named returns the variable that a *_env key of agent.yaml names, or the usual one if the key is unset.
func (e *Env) Named(name, usual string) Setting {
	setting := e.Get(cmp.Or(name, usual))
	setting.Configured = name != "" && setting.Value != ""
	return setting
}

// Key returns the value of a key in agent.yaml as a Setting.
func Key(key, value string) Setting {
	value = strings.TrimSpace(value)
	if value == "" {
		return Setting{}
	}
	return Setting{Value: value, From: key, Configured: true}
}

func (f envFile) get(name string) Setting { return variable(f.values[name], name+" in "+f.name) }

func variable(value, from string) Setting {
	value = usable(value)
	if value == "" {
		return Setting{}
	}
	return Setting{Value: value, From: from, Private: true}
}

// usable drops the reference that a CI system leaves in place of a variable which is not defined.
func usable(value string) string {
	if strings.Contains(value, "$(") || strings.Contains(value, "${{") {
		return ""
	}
	return strings.TrimSpace(value)
}
