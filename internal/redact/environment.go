package redact

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
)

// ownSecrets are known by value, since an agent or a service may echo one with nothing around it to give it away.
var ownSecrets = sync.OnceValue(func() []string { return secretValues(os.Environ()) })

// secretValues returns the longest first: one value may hold another, and masking the shorter would leave the rest.
func secretValues(environment []string) []string {
	var values []string
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		value = strings.TrimSpace(value)
		if isSecretVariable(strings.ToUpper(name), value) {
			values = append(values, value, url.QueryEscape(value))
		}
	}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.Compact(values)
}

// isSecretVariable spares a value that ordinary text could hold, as that of POSTGRES_PASSWORD=postgres.
func isSecretVariable(name, value string) bool {
	endsIn := func(suffixes string) bool {
		return slices.ContainsFunc(strings.Fields(suffixes), func(s string) bool { return strings.HasSuffix(name, s) })
	}
	switch {
	case len(value) < 8, isPlaceholder(value):
		return false
	case endsIn("CACHE_KEY PUBLIC_KEY PROJECT_KEY PARTITION_KEY IDEMPOTENCY_KEY MUST_PASS"):
		return false
	case endsIn("PASSWORD PASSWD PASSPHRASE _PASS _PWD SECRET TOKEN API_KEY APIKEY ACCESS_KEY SECRET_KEY PRIVATE_KEY"):
		isPath := strings.ContainsAny(value[:1], "/~") || strings.HasPrefix(value, "./") || value[1:3] == `:\`
		return holdsKey(value) || !isPath && (isNoWord(value) || len(value) >= 16)
	case endsIn("KEY KEY1 KEY2 KEY_BASE _PAT _AUTH CREDENTIAL CREDENTIALS CONNECTION_STRING CONNECTIONSTRING"):
		return holdsKey(value)
	}
	return false
}
