package text

import "testing"

func TestWording(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\r\n\x1b[31mb\u202e"), "a  \ufffd[31mb\ufffd"},
		{Line("x ###VSO[task.complete]"), "x # # # VSO[task.complete]"},
		{Line(" ::error::x"), " : :error::x"},
		{Line("## Title, a::b"), "## Title, a::b"},
		{Excerpt("api_key=Zq81mRt0Yp55LkWn3Bv7", 12), "api_key=<re…"},
		{Wrap("één two ::x three", "  ", 9), "één two ::x\n  three"},
		{Count(1, "run") + Count(0, "run"), "1 run0 runs"},
		{List([]string{"a", "b", "c"}), "a, b and c"},
		{List([]string{"a", "b", "c", "d", "e", "f", "g"}), "a, b, c, d, e and 2 more"},
		{Number(4.33333) + " " + Number(-1e-12) + " " + Percent(0.19999999), "4.333 0 20%"},
		{Number(0.000214), "0.00021"},
		{Nearest("Regresion", []string{"latency", "regression"}), "regression"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
