package document

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/agentops/agentops/internal/yamldoc"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a flag on the command line still wins
	m.Run()
}

func must(text string) Value {
	v, err := Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

func TestCanonicalForm(t *testing.T) {
	for text, want := range map[string]string{
		`{"b": 48.0, "a": [1e2, "\u00e9", null]}`: `{"a":[100,"é",null],"b":48}`,
		`9007199254740993`:                        `9007199254740993`,
	} {
		if got := must(text).String(); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
	tooDeep := strings.Repeat("[", maxDepth+2) + strings.Repeat("]", maxDepth+2)
	for _, text := range []string{`{"a":1,"a":2}`, `{"a":1} {}`, ``, tooDeep} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%.20s was accepted", text)
		}
	}
	if must(`{"a":null}`).At("/a").Equal(Value{}) {
		t.Error("null passes for missing")
	}
}

func TestFromYAML(t *testing.T) {
	for text, want := range map[string]string{
		"{day: 2026-07-31, on: no, ok: True}":     `{"day":"2026-07-31","ok":true,"on":"no"}`,
		"{n: 9007199254740993, x: 1.50, none: ~}": `{"n":9007199254740993,"none":null,"x":1.5}`,

		"a: 010":     "f:1: 010 is not a plain decimal number; quote it if it is text",
		"a: .nan":    "f:1: .nan is not a plain decimal number; quote it if it is text",
		"a: 1\na: 2": "f:2: a: a key must be plain text and appear once",
	} {
		node, _ := yamldoc.Parse("f", []byte(text))
		v, err := FromYAML("f", node)
		if v.String() != want && fmt.Sprint(err) != want {
			t.Errorf("%s gave %s, %v", text, v, err)
		}
	}
}

func TestPatchSaysWhatItDid(t *testing.T) {
	doc := must(`{"list":[1],"tags":{"a":1}}`)
	for op, want := range map[string]string{
		`{"op":"add","path":"/list/-","value":2}`:     "[/list/1: nothing -> 2]",
		`{"op":"add","path":"/list/0","value":null}`:  "[/list/0: nothing -> null]",
		`{"op":"add","path":"/tags/a","value":2}`:     "[/tags/a: 1 -> 2]",
		`{"op":"remove","path":"/list/0"}`:            "[/list/0: 1 -> nothing]",
		`{"op":"replace","path":"","value":[]}`:       `[: {"list":[1],"tags":{"a":1}} -> []]`,
		`{"op":"remove","path":"/list/00"}`:           "[]",
		`{"op":"remove","path":"/list/-1"}`:           "[]",
		`{"op":"replace","path":"/list/-","value":2}`: "[]",
		`{"op":"remove","path":""}`:                   "[]",
	} {
		ops := make([]Op, 1)
		if err := json.Unmarshal([]byte(op), &ops[0]); err != nil {
			t.Fatal(err)
		}
		if _, changes, err := doc.Patch(ops); fmt.Sprint(changes) != want || (err != nil) != (want == "[]") {
			t.Errorf("%s gave %v, %v", op, changes, err)
		}
	}
}

func TestWithout(t *testing.T) {
	doc := must(`{"a":{"b":1,"c":[1,2]},"d":3}`)
	for path, want := range map[Pointer]string{
		"/a/b": `{"a":{"c":[1,2]},"d":3}`, "/a/c/0": `{"a":{"b":1,"c":[null,2]},"d":3}`,
		"/a/c/-": doc.String(), "/d/e": doc.String(), "/x/y": doc.String(),
	} {
		if got := doc.Without([]Pointer{path}).String(); got != want {
			t.Errorf("without %s it is %s", path, got)
		}
	}
}

func TestDropped(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`[1,2]`, `[2,3,1]`, `[]`},
		{`[1,1]`, `[1]`, `[/1: 1 -> nothing]`},
		{`{"a":{"b":1,"c":1}}`, `{"a":{"b":2}}`, `[/a/c: 1 -> nothing]`},
		{`{"a":1}`, `null`, `[/a: 1 -> nothing]`},
		{`1`, `2`, `[]`},
	} {
		if got := fmt.Sprint(Difference{Before: must(c.before), After: must(c.after)}.Dropped()); got != c.want {
			t.Errorf("%s to %s drops %s", c.before, c.after, got)
		}
	}
}

func values(depth int) *rapid.Generator[any] {
	scalars := rapid.SampledFrom([]any{true, "x", 1, 2})
	if depth == 0 {
		return scalars
	}
	keys := rapid.SampledFrom([]string{"a", "0", "-", "x/~"})
	return rapid.OneOf(
		scalars,
		rapid.SliceOfN(values(depth-1), 0, 3).AsAny(),
		rapid.MapOfN(keys, values(depth-1), 0, 3).AsAny(),
	)
}

// Patch is written here for what it reports, so a library that has long been in use is the reference for what it does.
func TestPatchAgreesWithALibrary(t *testing.T) {
	options := jsonpatch.NewApplyOptions()
	options.SupportNegativeIndices = false
	rapid.Check(t, func(t *rapid.T) {
		doc := Of(map[string]any{"a": values(3).Draw(t, "doc")})
		for range 20 {
			var places []Pointer
			for path := range doc.All() {
				places = append(places, PointerTo(path))
			}
			op := Op{
				Op:   rapid.SampledFrom([]string{Add, Replace, Remove}).Draw(t, "op"),
				Path: rapid.SampledFrom(places).Draw(t, "parent"),
			}
			op.Path = op.Path.AppendToken(rapid.SampledFrom([]string{"a", "0", "1", "3", "-", "x/~"}).Draw(t, "last"))
			if op.Op != Remove {
				op.Value = Of(values(2).Draw(t, "value"))
			}
			original := doc.String()
			theirs, _ := jsonpatch.DecodePatch(Canonical([]Op{op}))
			want, theirErr := theirs.ApplyWithOptions([]byte(original), options)
			got, _, err := doc.Patch([]Op{op})
			if (err != nil) != (theirErr != nil) || err == nil && !got.Equal(must(string(want))) ||
				doc.String() != original {
				t.Fatalf("%s on %s: %s, %v; the library gives %s, %v", op, original, got, err, want, theirErr)
			}
			if err == nil {
				if (len(Diff(doc, got)) == 0) != doc.Equal(got) || op.Op != Remove && !got.Holds(op) {
					t.Fatalf("%s on %s: Diff or Holds disagrees with %s", op, original, got)
				}
				doc = got
			}
		}
	})
}

func TestRevert(t *testing.T) {
	for _, c := range []struct{ before, after, now, want, moved string }{
		{`{"a":1,"b":1}`, `{"a":2,"b":1}`, `{"a":2,"b":3,"c":4}`, `{"a":1,"b":3,"c":4}`, `[]`},
		{`{"a":1}`, `{"a":2}`, `{"a":3}`, `{"a":1}`, `[/a: 2 -> 3]`},
		{`{"a":1}`, `{"b":2}`, `{"b":2,"c":3}`, `{"a":1,"c":3}`, `[]`},
		{`[1]`, `[1,2]`, `[0,1,2,3]`, `[0,1,3]`, `[]`},
		{`[1]`, `[1,2]`, `[1,9,3]`, `[1,3]`, `[/1: 2 -> 9]`},
		{`[1,2,3]`, `[1,3]`, `[1,3,4]`, `[1,2,3,4]`, `[]`},
		{`[1,2,3]`, `[1,3]`, `[1,2,3,4]`, `[1,2,3,4]`, `[]`},
		{`[1]`, `[1,1]`, `[1,2]`, `[1]`, `[/1: 1 -> 2]`},
		{`[{"a":1,"b":1}]`, `[{"a":2,"b":1}]`, `[{"a":2,"b":2},5]`, `[{"a":1,"b":2},5]`, `[]`},
	} {
		got, moved := Revert(must(c.before), must(c.after), must(c.now))
		if got.String() != c.want || fmt.Sprint(moved) != c.moved {
			t.Errorf("%s to %s, now %s: %s, %v", c.before, c.after, c.now, got, moved)
		}
	}
}

func TestOnly(t *testing.T) {
	doc := must(`{"a":{"b":1,"c":[1,2]},"d":3}`)
	for path, want := range map[Pointer]string{
		"/a/b": `{"a":{"b":1}}`, "/a/c/1": `{"a":{"c":[null,2]}}`, "/d/e": `{}`, "/x": `{}`, "": doc.String(),
	} {
		if got := doc.Only([]Pointer{path}).String(); got != want {
			t.Errorf("only %s is %s", path, got)
		}
	}
}

// FuzzRevert takes any step back: fully if nothing else has happened, and into valid JSON whatever has.
func FuzzRevert(f *testing.F) {
	f.Add(`{"a":[1,2],"b":1}`, `{"a":[1,2,3],"b":1}`, `{"a":[0,1,2,3],"b":2}`)
	f.Add(`[1,1,2]`, `[2,1]`, `[1,2,1,1]`)
	f.Fuzz(func(t *testing.T, a, b, c string) {
		before, errBefore := Parse([]byte(a))
		after, errAfter := Parse([]byte(b))
		now, errNow := Parse([]byte(c))
		if errBefore != nil || errAfter != nil || errNow != nil {
			return
		}
		if reverted, moved := Revert(before, after, after); !reverted.Equal(before) || moved != nil {
			t.Fatalf("it comes back as %s, with %v moved", reverted, moved)
		}
		reverted, _ := Revert(before, after, now)
		if again, err := Parse(Canonical(reverted)); err != nil || !again.Equal(reverted) {
			t.Fatalf("%s is not canonical: %v", reverted, err)
		}
	})
}
