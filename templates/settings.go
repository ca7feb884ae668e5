package templates

import (
	"cmp"
	"errors"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/agentops/agentops/internal/files"
	"github.com/agentops/agentops/sources/env"
	"github.com/agentops/agentops/sources/foundry"
	"github.com/agentops/agentops/sources/monitor"
)

// settings is the env file that holds the answers which are not committed.
type settings struct {
	file    string
	content string
}

func (s Scaffold) openSettings(dir *files.Dir) (settings, error) {
	lookup := s.LookupEnv
	if s.AzdEnv != "" {
		lookup = func(string) (string, bool) { return s.AzdEnv, true }
	}
	azdFile := env.AzdFile(dir.FS(), lookup)
	if s.AzdEnv != "" && path.Dir(azdFile) != ".azure/"+s.AzdEnv {
		return settings{}, errors.New("--azd-env takes the name of an azd environment, not a path")
	}
	opened := settings{file: cmp.Or(azdFile, ".agentops/.env")}
	data, err := files.ReadText(dir.FS(), opened.file)
	if err != nil && !files.Absent(err) {
		return opened, err
	}
	opened.content = string(data)
	return opened, nil
}

func (s settings) value(name string) string {
	values, _ := godotenv.Unmarshal(keyLine(name, "=").FindString(s.content)) // a broken line holds no value to keep
	return values[name]
}

func (s settings) save(w *writer, answers Answers, replace bool) error {
	content := s.content
	for _, setting := range [][2]string{
		{foundry.EndpointVariable, answers.ProjectEndpoint},
		{monitor.ConnectionVariable, answers.ConnectionString},
	} {
		switch name, value := setting[0], setting[1]; {
		case value == "" || value == s.value(name):
		case s.value(name) != "" && !replace:
			w.keep(s.file, "it has another "+name+"; --reconfigure changes that")
		default:
			content = setLine(content, name, "=", "'"+value+"'")
		}
	}
	if content == s.content {
		return nil
	}
	if err := ignoreBeside(w, s.file); err != nil {
		return err
	}
	if w.exists(s.file) {
		return w.write(updated, s.file, content)
	}
	// The file is private before it holds anything, and a write keeps its mode.
	if err := w.dir.Write(s.file, nil); err != nil {
		return err
	}
	if err := os.Chmod(w.dir.Abs(s.file), 0o600); err != nil {
		return err
	}
	return w.write(wrote, s.file, content)
}

// ignoreBeside keeps an env file out of Git, whatever ignore rules the project came with.
func ignoreBeside(w *writer, file string) error {
	name := path.Join(path.Dir(file), ".gitignore")
	rules, err := files.ReadText(w.dir.FS(), name)
	switch {
	case files.Absent(err):
		return w.write(wrote, name, ".env\n")
	case err != nil || slices.Contains(strings.Fields(string(rules)), ".env"):
		return err
	}
	return w.write(updated, name, addLine(string(rules), ".env"))
}

// setLine gives a top-level key of a YAML or env file a new value, and leaves every other byte as it is.
func setLine(content, key, separator, value string) string {
	line := keyLine(key, separator)
	if !line.MatchString(content) {
		return addLine(content, key+separator+value)
	}
	return line.ReplaceAllString(content, "${1}"+strings.ReplaceAll(value, "$", "$$")+"${2}${3}")
}

// keyLine matches a key's line, and captures what stands before its value, its comment and its carriage return.
func keyLine(key, separator string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^((?:export +)?` + key + ` *` + separator + `)[^\r\n]*?( +#[^\r\n]*)?(\r?)$`)
}

func addLine(content, line string) string {
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	return content + line + "\n"
}
