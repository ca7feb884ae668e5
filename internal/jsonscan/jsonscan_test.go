package jsonscan

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzNonFinite holds the filter to a plain statement of what it does, on all input that is then valid.
func FuzzNonFinite(f *testing.F) {
	for _, seed := range []string{
		`[NaN,Infinity,-Infinity,1]`, `{"NaN":"-Infinity","a":NaN}`, `["\"NaN\\",NaN,"\\\" NaN"]`,
		"[\n\"I\",\n NaN\n]", `NaN`,
	} {
		f.Add(seed, uint16(0))
		for shift := range uint16(24) {
			f.Add(seed, 2022+shift) // across the end of the first chunk
		}
	}
	stringOrWord := regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)
	f.Fuzz(func(t *testing.T, text string, padding uint16) {
		text = strings.Repeat(" ", int(padding)%9000) + text
		want := stringOrWord.ReplaceAllStringFunc(text, func(match string) string {
			if match[0] == '"' {
				return match
			}
			return `"NaN"`
		})
		for _, source := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			got, err := filtered(source, 16+int(padding)%300)
			if err != nil {
				t.Fatal(err)
			}
			isJSON := jsontext.Value(want).IsValid(Lenient()) || jsontext.Value(got).IsValid(Lenient())
			if isJSON && string(got) != want {
				t.Fatalf("got %q, want %q", bytes.TrimSpace(got), strings.TrimSpace(want))
			}
		}
	})
}

// filtered is the text that a decoder gets, if it asks for so much at a time.
func filtered(source io.Reader, chunk int) ([]byte, error) {
	var out bytes.Buffer
	_, err := io.CopyBuffer(struct{ io.Writer }{&out}, &New(source).input, make([]byte, chunk))
	return out.Bytes(), err
}

func TestFilterOnLongRuns(t *testing.T) {
	for _, part := range []string{`\\`, `\"`, `\\\"NaN`} {
		for shift := range 4 {
			long := `"` + strings.Repeat("x", shift) + strings.Repeat(part, 6000) + `"`
			got, err := filtered(strings.NewReader("["+long+strings.Repeat(",NaN", 3000)+"]"), 4096)
			if want := "[" + long + strings.Repeat(`,"NaN"`, 3000) + "]"; err != nil || string(got) != want {
				t.Errorf("%s shifted by %d: changed wrongly (%v)", part, shift, err)
			}
		}
	}
}

func TestReadsOnlyWhatIsAsked(t *testing.T) {
	s := New(strings.NewReader("{\"skip\": [{\"a\": 1}], \"t\\u0065xt\": \"caf\\u00e9\",\n" +
		" \"list\": [\n\"2.5\", -Infinity, {}], \"other\": 3}"))
	var text string
	var numbers []float64
	var firstLine int
	for name := range s.Members() {
		switch string(name) {
		case "text":
			text = s.Text()
		case "list":
			for i := range s.Elements() {
				if i == 0 {
					firstLine = s.Line()
				}
				numbers = append(numbers, s.Float())
			}
		case "other":
			for range s.Members() {
				t.Error("a number has members")
			}
		}
	}
	if err := s.End(); err != nil || text != "café" || firstLine != 3 {
		t.Errorf("got %q on line %d, %v", text, firstLine, err)
	}
	if len(numbers) != 3 || numbers[0] != 2.5 || !math.IsNaN(numbers[1]) || !math.IsNaN(numbers[2]) {
		t.Errorf("got %v", numbers)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text string
		want error
		line int
	}{
		{"", ErrEmpty, 0},
		{" \r\n", ErrEmpty, 0},
		{"{\n\"a\": [1,", ErrCutShort, 2},
		{"{\"a\": \"b", ErrCutShort, 1},
		{"{\"a\": 1,\n\n\"b\": oops,\n\"c\": 2}", ErrInvalid, 3},
		{"{\"a\": [1 2]}", ErrInvalid, 1},
		{"{\"a\": 1,}", ErrInvalid, 1},
		{"{\"a\":" + strings.Repeat("[", 20_000), ErrInvalid, 1},
		{"{\"a\": \"" + strings.Repeat("x", maxValue+8192), errTooLong, 1},
		{`{"a": "` + strings.Repeat("x", maxValue+64) + `"}`, errTooLong, 1},
	} {
		s := New(strings.NewReader(c.text))
		for range s.Member("a") {
			for range s.Elements() {
				s.Float()
			}
		}
		if err := s.End(); !errors.Is(err, c.want) || s.Line() != c.line {
			t.Errorf("%.30q: got %v on line %d, want %v on line %d", c.text, err, s.Line(), c.want, c.line)
		}
	}
	s := New(strings.NewReader(`{} {}`))
	s.Raw()
	if s.End() == nil {
		t.Error("a second value passed")
	}
}
