package html

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func bracketed(all []piece) string {
	var out strings.Builder
	for _, p := range all {
		if p.Marked {
			p.Text = "[" + p.Text + "]"
		}
		out.WriteString(p.Text)
	}
	return out.String()
}

func TestMarkDifference(t *testing.T) {
	for _, c := range [][2]string{
		{"It arrives on [Tuesday], by van.", "It arrives on [some day], by van."},
		{"The parcel that you ordered is [big and red].", "The parcel that you ordered is [small, blue]."},
		{"No change.", "No change."},
		{"Sent by post.", "Sent by post.[ Anything else?]"},
		{"[We have no such order.]", "[Your order is on its way.]"},
		{"您的订单星期[二]到达", "您的订单星期[三]到达"},
		{"", "With no old answer, nothing is new."},
	} {
		plain := strings.NewReplacer("[", "", "]", "").Replace
		was, now := markDifference(plain(c[0]), plain(c[1]))
		if got := [2]string{bracketed(was), bracketed(now)}; got != c {
			t.Errorf("got %q, want %q", got, c)
		}
	}
}

func TestMarksLoseNoText(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	answer := rapid.StringOf(rapid.RuneFrom([]rune("ab ,\n订é")))
	rapid.Check(t, func(t *rapid.T) {
		before, after := answer.Draw(t, "before"), answer.Draw(t, "after")
		was, now := markDifference(before, after)
		plain := strings.NewReplacer("[", "", "]", "").Replace
		if plain(bracketed(was)) != before || plain(bracketed(now)) != after {
			t.Fatalf("%q and %q became %v and %v", before, after, was, now)
		}
	})
}
