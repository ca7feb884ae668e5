package columns

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// pythonToken matches what Python's repr spells otherwise than JSON does: strings, and a few words.
var pythonToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|np\.\w+\([^()']*\)|\b(?:True|False|None|nan)\b`)
})

// AsJSON returns the list or object in a cell, which is JSON or, as pandas and the csv module write it, Python.
func AsJSON(cell []byte) ([]byte, bool) {
	if len(cell) == 0 || cell[0] != '[' && cell[0] != '{' {
		return nil, false
	}
	if jsontext.Value(cell).IsValid() {
		return cell, true
	}
	converted := pythonToken().ReplaceAllFunc(cell, tokenAsJSON)
	return converted, jsontext.Value(converted).IsValid()
}

func tokenAsJSON(token []byte) []byte {
	switch string(token) {
	case "True", "False":
		return bytes.ToLower(token)
	case "None":
		return []byte("null")
	case "nan":
		return []byte(`"NaN"`)
	}
	if token[0] == '\'' || token[0] == '"' {
		quoted, _ := jsontext.AppendQuote(nil, unescape(string(token[1:len(token)-1]))) // it replaces invalid Unicode
		return quoted
	}
	if call, isNumPy := bytes.CutPrefix(token, []byte("np.")); isNumPy { // np.float64(0.5)
		_, value, _ := bytes.Cut(call[:len(call)-1], []byte("("))
		return pythonToken().ReplaceAllFunc(value, tokenAsJSON)
	}
	return token
}

// unescape relies on Go having Python's escapes, but for that of a quote.
func unescape(text string) string {
	var plain strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			text = text[1:]
			continue
		}
		plain.WriteRune(r)
		text = rest
	}
	return plain.String()
}
