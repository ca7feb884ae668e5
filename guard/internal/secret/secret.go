// Package secret keeps secrets out of candidates, receipts and output.
package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentops/agentops/guard/document"
	"github.com/agentops/agentops/internal/redact"
	"github.com/agentops/agentops/internal/text"
)

// shortest spares settings such as LANG=C, whose value occurs in any text.
const shortest = 6

// A restart token only sounds like a credential: all that it has to do is differ from the last.
var harmlessName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)restart.?token`) })

// Detector knows secrets by their shape, and the values of some variables by heart.
type Detector struct{ values []string }

// New returns a Detector that also knows the values of the named variables.
func New(names []string, getenv func(string) string) Detector {
	var values []string
	for _, name := range names {
		if value := strings.TrimSpace(getenv(name)); len(value) >= shortest {
			values = append(values, value)
		}
	}
	return newDetector(values)
}

func newDetector(values []string) Detector {
	// One value may hold another, and masking the shorter first would leave the rest.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return Detector{values}
}

// In reports whether a text holds a secret.
func (d Detector) In(s string) bool {
	return slices.ContainsFunc(d.values, func(value string) bool { return strings.Contains(s, value) }) ||
		redact.HasSecret(s) && redact.HasSecret(harmlessName().ReplaceAllString(s, "setting"))
}

// Find returns the first place whose name or value holds a secret, in a value that is at a path or is to go there. The
// place is safe to show, and empty if there is none.
func (d Detector) Find(at document.Pointer, value document.Value) (place string) {
	harmless := map[string]bool{} // names repeat, and searching is slow
	previous := ""                // in a list of names and values, as Redis gives one
	for below, value := range value.All() {
		name := at.LastToken()
		if len(below) > 0 {
			name = below[len(below)-1]
		}
		s, _ := value.AsText()
		switch {
		case !harmless[name] && !isPosition(name) && d.In(name):
			return "a key of " + cmp.Or(string((at+document.PointerTo(below)).Parent()), "the document")
		// The name may be all that gives a value away, as in {"password": "..."}.
		case s != "" && (d.In(s) || d.namesSecret(name, s)), strings.EqualFold(name, "secret_value"),
			s != "" && isPosition(name) && d.In(document.Of([]string{previous, s}).String()):
			return cmp.Or(string(at+document.PointerTo(below)), "the document")
		}
		previous = s
		if !isPosition(name) {
			harmless[name] = true
		}
	}
	return ""
}

// namesSecret reports whether a value is a secret under a name. In prose and in evals "pass" is mostly a verdict, but
// at the end of a setting's name it means what it does in that of a variable.
func (d Detector) namesSecret(name, value string) bool {
	lastWord := strings.ToUpper(name[strings.LastIndexAny(name, "_-.")+1:])
	return d.In(name+"="+value) || (lastWord == "PASS" || lastWord == "PW") && d.In("SETTING_PASS="+value)
}

func isPosition(segment string) bool { return strings.Trim(segment, "0123456789") == "" }

// Knowing returns a Detector that also knows what some values hold, as it is and as JSON spells it.
func (d Detector) Knowing(values ...document.Value) Detector {
	const shortest = 4
	known := slices.Clone(d.values)
	for _, value := range values {
		for _, inner := range value.All() {
			spelt := inner.String()
			if s, isText := inner.AsText(); isText && len(s) >= shortest {
				known = append(known, s, spelt[1:len(spelt)-1])
			} else if len(spelt) >= shortest && isPosition(spelt) {
				known = append(known, spelt)
			}
		}
	}
	return newDetector(known)
}

// Excerpt makes a text fit for a receipt: one line of at most limit characters, with no secret.
func (d Detector) Excerpt(s string, limit int) string {
	// Masking is slow, and what lies this far beyond the limit cannot show.
	const margin = 16 << 10
	end := limit + margin
	if len(d.values) > 0 {
		end += len(d.values[0])
	}
	s = s[:min(len(s), end)]
	for _, value := range d.values {
		s = strings.ReplaceAll(s, value, redact.Mask)
	}
	return text.Excerpt(strings.TrimSpace(s), limit)
}
