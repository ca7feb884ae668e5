package secret

import (
	"strings"
	"testing"

	"github.com/agentops/agentops/guard/document"
)

func TestServersNamesForPasswords(t *testing.T) {
	for state, place := range map[string]string{
		`{"masterauth": "plainword"}`:                         "/masterauth",
		`{"config": {"requirepass": "plainword"}}`:            "/config/requirepass",
		`{"tls-key-file-pass": "plainword"}`:                  "/tls-key-file-pass",
		`["maxmemory", "0", "masterauth", "plainword"]`:       "/3",
		`{"file": "port 6379\nrequirepass plainword\n"}`:      "/file",
		`{"masterauth": "", "masteruser": "replica"}`:         "",
		`["masterauth", "", "maxmemory", "0"]`:                "",
		`{"proxy_pass": "backend", "require_auth": "yes"}`:    "",
		`{"claim": "The runbook says to set requirepass on"}`: "",
	} {
		value, err := document.Parse([]byte(state))
		if got := (Detector{}).Find("", value); err != nil || got != place {
			t.Errorf("in %s: %q, %v", state, got, err)
		}
		if excerpt := (Detector{}).Excerpt(state, 200); strings.Contains(excerpt, "plainword") {
			t.Errorf("the excerpt of %s is %s", state, excerpt)
		}
	}
}

func TestASettingThatEndsInPass(t *testing.T) {
	for _, c := range []struct {
		name, value string
		isSecret    bool
	}{
		{"sentinel-pass", "tulip7!x", true},
		{"pass", "tulip7!x", true},
		{"replica_pw", "tulip7!x", true},
		{"fastcgi_pass", "127.0.0.1:9000", false},
		{"proxy_pass", "http://127.0.0.1:8080/", false},
		{"must_pass", "always", false},
		{"bypass", "route-2024", false},
	} {
		place := Detector{}.Find("", document.Of(map[string]string{c.name: c.value}))
		if (place != "") != c.isSecret {
			t.Errorf("%s: %s gives %q", c.name, c.value, place)
		}
	}
}
