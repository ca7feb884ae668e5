package redact

import (
	"path"
	"slices"
	"strings"
)

// IsSecretFile reports whether a slash path is that of an env, key or credentials file. No part of such a file is safe
// to show, since its values need have no telling name or shape.
func IsSecretFile(name string) bool {
	name = strings.ToLower(name)
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains([]string{".git", ".azure", ".aws", ".ssh", ".kube", ".docker", ".gnupg"}, folder) {
			return true
		}
	}
	const names = `.env* *.env *.env.local id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.pfx *.p12 *.ppk *.jks
		*.keystore .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials credentials credentials.json
		.secrets* secrets.json secrets.y*ml secrets.toml local.settings.json *.tfvars *.tfstate
		kubeconfig gha-creds-*.json`
	return slices.ContainsFunc(strings.Fields(names), func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(name))
		return matches
	})
}

// IsEnvText reports whether most lines of a text set a variable, as those of an env file do whatever its name.
func IsEnvText(text string) bool {
	outsideWord := func(r rune) bool { return !isLetter(r) && !isDigit(r) && r != '_' }
	settings, others := 0, 0
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		name, _, assigns := strings.Cut(line, "=")
		switch {
		case line == "", line[0] == '#':
		case assigns && name != "" && !strings.ContainsFunc(name, outsideWord):
			settings++
		default:
			others++
		}
	}
	return settings > others
}
