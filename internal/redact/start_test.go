package redact

import (
	"strings"
	"testing"
)

func TestStartBeginsAsTheWholeDoes(t *testing.T) {
	const shown = 100
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("MIIEvQIBADANBgkq\n", 200) + "-----END PRIVATE KEY-----\n"
	for name, s := range map[string]string{
		"short":                    "password=Zq81mRt0Yp55",
		"a key across the cut":     strings.Repeat("a ", shown/2-5) + key + strings.Repeat("b ", 50000),
		"shrunk to almost nothing": strings.Repeat(key, 12) + "the end",
		"a very long token":        "eyJhbGciOiJub25lIn0.eyJ" + strings.Repeat("Zq81", 30000) + ".c2lnbmF0dXJl b",
	} {
		got, want := Start(s, shown), String(s)
		if got[:min(len(got), 4*shown)] != want[:min(len(want), 4*shown)] {
			t.Errorf("%s: got %.400q, want %.400q", name, got, want)
		}
	}
}
