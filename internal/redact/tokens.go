package redact

import (
	"slices"
	"strings"
)

// shortestToken is longer than nearly every word, so prose is passed over without a look at any prefix.
const shortestToken = 16

// ownPrefixes begin nothing but an issuer's tokens.
var ownPrefixes = []string{
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-",
	"glsoat-", "glagent-", "glimt-", "glft-", "glffct-", "GR1348941", "xoxa-", "xoxb-", "xoxe-", "xoxe.", "xoxo-",
	"xoxp-", "xoxr-", "xoxs-", "xapp-1-", "AIza", "ya29.", "GOCSPX-", "sk-ant-api", "sk-ant-admin", "sk-ant-oat",
	"AGE-SECRET-KEY-", "pypi-AgE", "HRKU-", "sq0atp-", "sq0csp-", "pscale_tkn_", "pscale_pw_", "pscale_oauth_",
	"bedrock-api-key-Y", "ops_eyJ", "sntrys_", "sha256~", "FLWSECK", "dt0c01.", "PMAK-", "fio-u-", "CLOJARS_",
}

// sharedPrefixes may also begin a name, as in sk-agent-support.jsonl, so the rest has to look generated.
var sharedPrefixes = []string{
	// Models, and tools for agents.
	"sk-", "gsk_", "xai-", "pplx-", "hf_", "api_org_", "r8_", "nvapi-", "csk-", "fw_", "pcsk_", "tvly-", "lsv2_",
	"ABSK", "dapi",
	// Payments and mail.
	"sk_", "rk_live_", "rk_test_", "rk_prod_", "whsec_", "shpat_", "shpca_", "shppa_", "shpss_", "shippo_", "duffel_",
	"EZAK", "EZTK", "SG.", "xkeysib-", "EAAA", "EAAC", "EAAM",
	// Clouds, registries and developers' services.
	"npm_", "rubygems_", "dckr_pat_", "AKCp", "LTAI", "dop_v1_", "doo_v1_", "dor_v1_", "dp.pt.", "dp.st.", "hvs.",
	"hvb.", "fo1_", "fm2_", "pul-", "sbp_", "sb_secret_", "glsa_", "glc_", "sntryu_", "sgp_", "lin_api_", "ntn_",
	"pnu_", "rdme_", "ATATT", "p8e-", "tk-us-", "figd_",
}

var awsKeyPrefixes = []string{"AKIA", "ASIA", "ABIA", "ACCA"}

// maskTokens masks the tokens that are known by their own shape, wherever they stand.
func maskTokens(s string) string {
	var out masker
	start := 0
	for end := 0; end <= len(s); end++ {
		if end < len(s) && inToken(s[end]) {
			continue
		}
		for at := start; end-at >= shortestToken; at++ {
			if !startsWord(s, at) {
				continue
			}
			if length := tokenLength(s[at:end]); length > 0 {
				out.mask(s, at, at+length)
				at += length
			}
		}
		start = end + 1
	}
	return out.finish(s)
}

func inWord(b byte) bool { return isLetter(rune(b)) || isDigit(rune(b)) || b == '_' }

func inToken(b byte) bool {
	return inWord(b) || b == '-' || b == '.' || b == '~' || b == '+' || b == '/'
}

// startsWord also knows the escapes of JSON and URLs, which end in a letter or a digit.
func startsWord(s string, at int) bool {
	before := s[:at]
	return at == 0 || !inWord(s[at-1]) || at >= 2 && s[at-2] == '\\' || at >= 3 && s[at-3] == '%' ||
		strings.HasSuffix(before, `\u0026`)
}

// tokenLength is the length of the token that a text begins with, or 0.
func tokenLength(text string) int {
	begins := func(prefix string) bool { return text[0] == prefix[0] && strings.HasPrefix(text, prefix) }
	switch {
	case begins("eyJ"): // a JSON web token has three parts, or five
		if strings.Count(head(text, 64<<10), ".") >= 2 {
			return len(text)
		}
	case slices.ContainsFunc(awsKeyPrefixes, begins):
		id := upTo(head(text, 21), "/+~.-")
		if len(id) == 20 && id == strings.ToUpper(id) && !strings.Contains(id, "_") {
			return len(id)
		}
	case slices.ContainsFunc(ownPrefixes, begins):
		return len(strings.TrimRight(text, "."))
	case slices.ContainsFunc(sharedPrefixes, begins):
		if looksGenerated(upTo(head(text, 100), "/")) {
			return len(strings.TrimRight(text, "."))
		}
	}
	return 0
}

func upTo(s, separators string) string {
	if end := strings.IndexAny(s, separators); end >= 0 {
		return s[:end]
	}
	return s
}

// looksGenerated is true of a long part with no separator, unless it could be words in one case.
func looksGenerated(token string) bool {
	for part := range strings.FieldsFuncSeq(token, func(r rune) bool { return !isLetter(r) && !isDigit(r) }) {
		if len(part) >= 16 && looksRandom(part) || len(part) >= 24 {
			return true
		}
	}
	return false
}
