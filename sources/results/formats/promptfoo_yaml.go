package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"

	"github.com/agentops/agentops/evals"
	"github.com/agentops/agentops/internal/jsonscan"
)

// maxYAML is low because YAML cannot be streamed, and takes some thirty times its size in memory.
const maxYAML = 8 << 20

// promptfooYAML is `-o x.yaml`, which holds what the JSON does.
var promptfooYAML = Format{
	matches: func(_ string, start []byte) bool {
		return bytes.HasPrefix(bytes.TrimPrefix(start, []byte("\ufeff")), []byte("evalId: "))
	},
	readText: func(p *pass, open func() io.Reader) []*evals.Run {
		text, err := yamlAsJSON(open())
		d := newDocument(p)
		d.Scanner = jsonscan.New(bytes.NewReader(text))
		d.Fail(err)
		return promptfoo.read(d)
	},
}

func yamlAsJSON(source io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(source, maxYAML+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxYAML {
		return nil, fmt.Errorf("it is over the limit of %d MiB for YAML; have promptfoo write JSON", maxYAML>>20)
	}
	// The libraries' own messages may quote the file.
	var content map[string]any
	if yaml.Load(text, &content) != nil {
		return nil, errors.New("the file is not valid YAML")
	}
	if content["config"] == nil { // which follows the rows
		return nil, jsonscan.ErrCutShort
	}
	text, err = json.Marshal(content, json.Deterministic(true))
	if err != nil {
		return nil, errors.New("it has a value that cannot be read from YAML; have promptfoo write JSON")
	}
	return text, nil
}
