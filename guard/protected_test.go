package guard

import (
	"os"
	"path/filepath"
	"testing"
)

func TestProtectedPaths(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	g := Guard{Dir: DefaultDir, Getenv: func(string) string { return root }}
	if err := g.makeFolders(); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{
		"shortcut": DefaultDir + "/control",
		"dangling": filepath.Join(root, DefaultDir, "control", "STOP"),
		"loop":     "loop",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("no links here:", err)
		}
	}
	protected := g.protectedPaths()
	for value, want := range map[string]bool{
		DefaultDir + "/policy":                          true,
		DefaultDir + "/policy/new/file.yaml":            true,
		filepath.Join(root, DefaultDir, "receipts/x"):   true,
		"absent/../" + DefaultDir + "/Control/signers":  true,
		"file://" + root + "/" + DefaultDir + "/policy": true,
		"~/" + DefaultDir + "/policy":                   true,
		"shortcut/STOP":                                 true,
		"shortcut/../policy/x":                          true,
		"dangling":                                      true,
		DefaultDir + "/policy-notes":                    false,
		"shortcut/../../other":                          false,
		"policy":                                        false,
		"partner.example.com":                           false,
		"loop/x":                                        false,
		"":                                              false,
	} {
		if protected(value) != want {
			t.Errorf("%q: protected is not %v", value, want)
		}
	}
}
