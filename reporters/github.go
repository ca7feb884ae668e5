package reporters

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/agentops/agentops/analyzer"
	"github.com/agentops/agentops/internal/text"
	"github.com/agentops/agentops/rules"
)

// renderAnnotations writes the workflow commands of GitHub Actions. It shows only ten of each level for a step, so the
// worst come first.
func renderAnnotations(in Input) ([]byte, error) {
	data := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var out bytes.Buffer
	for _, w := range in.Workspaces {
		for _, fault := range faults(w) {
			fmt.Fprintf(&out, "::error title=AgentOps Doctor is incomplete::%s\n",
				data.Replace(text.Line(in.about(w, fault))))
		}
		for _, f := range findingsOf(w) {
			if isReleaseGap(f) {
				continue
			}
			place := ""
			if file := inRepository(w, f.At.File); file != "" {
				place = fmt.Sprintf("file=%s,line=%d,", property.Replace(text.Line(file)), max(f.At.Line, 1))
			}
			fmt.Fprintf(&out, "::%s %stitle=%s::%s%%0ANext: %s\n",
				annotationLevel(f), place, property.Replace(text.Line(f.ID)),
				data.Replace(text.Line(in.about(w, message(f)))), data.Replace(text.Line(f.Recommendation)))
		}
	}
	return out.Bytes(), nil
}

func annotationLevel(f analyzer.Finding) string {
	if isInherited(f) {
		return "notice"
	}
	return [...]string{rules.Info: "notice", rules.Warning: "warning", rules.Critical: "error"}[f.Severity]
}
