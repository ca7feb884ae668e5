package text

import (
	"strings"
	"testing"
)

func TestCut(t *testing.T) {
	for s, want := range map[string]string{"": "", "退款了": "退款了", "退款了吗": "退款…", "a\nb": "a\nb"} {
		if got := Cut(s, 3); got != want {
			t.Errorf("Cut(%q) is %q, want %q", s, got, want)
		}
	}
}

func TestExcerptPairShowsWhereTextsDiffer(t *testing.T) {
	start := strings.Repeat("déjà vu ", 50)
	for _, c := range []struct{ before, after, wantBefore, wantAfter string }{
		{"say yes", "say no", "say yes", "say no"},
		{start + "é yes", start + "è no", "…vu é yes", "…vu è no"},
		{"yes " + start, "no " + start, "yes déjà vu déjà vu déj…", "no déjà vu déjà vu déjà…"},
	} {
		before, after := ExcerptPair(c.before, c.after, 24)
		if before != c.wantBefore || after != c.wantAfter {
			t.Errorf("got %q and %q, want %q and %q", before, after, c.wantBefore, c.wantAfter)
		}
	}
}
