package env

import (
	"testing"
	"testing/fstest"
)

type pairs = map[string]string

func load(files, process pairs) *Env {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return Load(fsys, func(name string) (string, bool) {
		value, set := process[name]
		return value, set
	})
}

func TestWhichValueWins(t *testing.T) {
	two := pairs{".azure/dev/.env": "X=dev", ".azure/prod/.env": "X=prod", ".env": "X=root"}
	for _, test := range []struct {
		name           string
		files, process pairs
		want           string
	}{
		{"the process", two, pairs{"X": "process"}, "process"},
		{"an empty variable hides the file", two, pairs{"X": ""}, ""},
		{"an undefined pipeline variable", nil, pairs{"X": "$(X)"}, ""},
		{"the only azd environment", pairs{".azure/dev/.env": "X=dev", ".env": "X=root"}, nil, "dev"},
		{"several are none", two, nil, "root"},
		{"the named one", two, pairs{"AZURE_ENV_NAME": "prod"}, "prod"},
		{
			"the default one",
			pairs{".azure/config.json": `{"defaultEnvironment": "b"}`, ".azure/a/.env": "X=a", ".azure/b/.env": "X=b"},
			nil, "b",
		},
		{"a name that is a path", pairs{"other/.env": "X=other"}, pairs{"AZURE_ENV_NAME": "../other"}, ""},
		{"files are not merged", pairs{".agentops/.env": "Y=1", ".env": "X=root"}, nil, ""},
		{"a file that adds nothing", pairs{".agentops/.env": "Y=1", ".env": "X=root"}, pairs{"Y": "2"}, "root"},
		{"a virtual environment", pairs{".env/bin/python": ""}, nil, ""},
		{"as Windows saves it", pairs{".env": "\ufeffX = \"a=b;c\"\r\n"}, nil, "a=b;c"},
		{"bare carriage returns", pairs{".env": "# note\rX=1\r"}, nil, "1"},
		{"UTF-16", pairs{".env": "\xff\xfeX\x00=\x001\x00"}, nil, "1"},
		{
			"among lines for other tools",
			pairs{".env": "# note\nset -a\nmy-key=\"open\nX=first\nexport X='last' # why\n"}, nil, "last",
		},
	} {
		if e := load(test.files, test.process); e.Get("X").Value != test.want || e.Unread != "" {
			t.Errorf("%s: got %q (%s), want %q", test.name, e.Get("X").Value, e.Unread, test.want)
		}
	}
}

func TestOnlyANamedVariableIsConfigured(t *testing.T) {
	e := load(nil, pairs{"USUAL": "a", "MINE": "b"})
	usual, mine := e.Named("", "USUAL"), e.Named("MINE", "USUAL")
	if usual.Configured || !mine.Configured || mine.Value != "b" {
		t.Errorf("got %+v and %+v", usual, mine)
	}
	if unset := e.Named("UNSET", "USUAL"); unset != (Setting{}) {
		t.Errorf("got %+v", unset)
	}
}

func FuzzOtherLinesHideNothing(f *testing.F) {
	f.Add("A=\"open\nB='x' y\n=\nexport\n\\")
	f.Fuzz(func(t *testing.T, before string) {
		if got := load(pairs{".env": "\n" + before + "\nX=kept\n"}, nil).Get("X").Value; got != "kept" {
			t.Errorf("got %q", got)
		}
	})
}
