package redact

import (
	"slices"
	"strings"
)

// The parts of "name = value" as files, headers, code and JSON inside JSON spell it.
const (
	wordStart = `(?:\b|\\[nrt]|\\u0026)`
	lineBreak = `[ \t]*(?:\r?\n|(?:\\r)?\\n)`
	slashes   = `:\\?/\\?/`
	nameEnd   = `(?:\\*["']|\*\*)?\]?[ \t]*`
	assigned  = nameEnd + `(?:=>|:=|==?|:|%3D)(?:\*\*)?[ \t]*(?:[\w.]+\()?`
	quoted    = `\\+"([^"\\\n]+)|"((?:[^"\\\n]|\\.)+)|'([^'\n]+)|\x60([^\x60\n]+)`
	stops     = `\s"'<>\\\x60`
	word      = `([^` + stops + `;,&]+)`
	argument  = `(?:` + quoted + `|([^` + stops + `-][^` + stops + `]*))`
	// A password may hold a comma or an ampersand, and in braces a semicolon.
	password = `(\{[^{}\n]+\}|[^` + stops + `;]*[^` + stops + `;,&)}\]])`

	// In evals "pass" is mostly a verdict, as in must_pass, so it names a password only after one of these.
	passOwner = `db|database|sql|pg|postgres|mongo|redis|rabbitmq|smtp|mail|ftp|ssh|ldap|wifi|vpn|admin|root` +
		`|user|login|auth|key|store`
	// Servers have names of their own for a password, such as Redis's masterauth and OpenLDAP's rootpw.
	serverPassword = `master[_-]?auth|primaryauth|requirepass|key[_-]file[_-]pass|(?:bind|root)pw`
	keyOwner       = `api|account|access|instrumentation|subscription|secret|private|functions|encryption`
	secretName     = `(?:` + keyOwner + `)[_-]?key` +
		`|client[_-]?secret|passw(?:or)?d|passphrase|(?:\b|[a-z]_)pwd|(?:` + passOwner + `)[_.-]?pass|` +
		serverPassword
	serviceKey = `(?:api|openai|azure|search|speech|storage|cosmos|service|admin|master|primary|secondary|signing` +
		`|auth|app|client|consumer|license|licence)[ _-]?key(?:-data)?|\bkey[12]`
)

// secretNameEnds has the end of each secretName. A bare "key" would send most JSON through the slowest patterns.
var secretNameEnds = func() []string {
	ends := strings.Fields("secret pass passwd password passphrase pwd pw auth")
	for owner := range strings.SplitSeq(keyOwner, "|") {
		ends = append(ends, owner+"key", owner+"_key", owner+"-key")
	}
	return ends
}()

// patterns find the secrets that their place gives away. Those with a shape of their own are in tokens.go.
var patterns = [...]pattern{
	{hints: []string{"private key"}, expr: `(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|$))`},

	// In URLs and headers.
	{
		hints: urlHints, next: hasUserInfo,
		expr: slashes + `[^\s/:@<>"]*:(?:([^\s/<>"]+)|([^\s\d/@<>"][^\s@<>"]*))@`,
	},
	{hints: urlHints, next: hasUserInfo, when: holdsKey, expr: slashes + `([\w-]+)(?::` + Mask + `)?@`},
	{
		hints: []string{"hooks.", "webhook"}, next: keyIsNear,
		expr: `(?:(?:hooks\.slack|webhook\.office)\.com/\w+|discord(?:app)?\.com/api/webhooks)/` + word,
	},
	{
		hints: []string{"authorization"}, next: assigns,
		expr: `(?i)authorization` + assigned + `\\*["']?(?:bearer|basic|token|apikey|sharedkey)[ \t]+` + word,
	},
	{
		hints: []string{"bearer"}, when: looksRandom,
		expr: `(?i)` + wordStart + `bearer(?: +|%20)([\w.~+/-]{16,}=*)`,
	},

	// On command lines.
	{
		hints: []string{"curl"},
		expr: `(?s)\bcurl\b.{0,400}?\s(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])` +
			`(?:\\*"[^\s:"]*:([^"\\\n]+)|'[^\s:']*:([^'\n]+)|[^\s:]*:([^` + stops + `]+))`,
	},
	{
		hints: []string{"--pass", "--client-secret", "--http-pass"}, when: isNoWord,
		expr: `--(?:pass|(?:http-)?password|passphrase|client-secret) +` + argument,
	},
	{
		hints: []string{" -p"},
		expr:  `(?:\b(?:mysql\w*|mariadb)\b[^\n|;]* -p|\b(?:sshpass|(?:az|docker) login\b[^\n|;]*) -p +)` + argument,
	},

	// After a name: in an element, as the value of a name and value pair, alone on the next line, or on the same one.
	{
		hints: []string{"</"},
		expr: `(?i)<[\w:.-]*(?:` + secretName + `|secret|token)(?: [^<>]*)?>\s*` +
			`(?:<!\[CDATA\[(.+?)\]\]>|([^<\s](?:[^<\n]*[^<\s])?))\s*</`,
	},
	{
		hints: append([]string{"_token"}, secretNameEnds...), next: valueFollows,
		expr: `(?i)\b(?:name|key)` + assigned + `\\*["']?[\w.:-]*(?:` + secretName + `|_secret|_token)\\*["']?,?` +
			`(?:\s|\\n)*\\*"?value` + assigned + `(?:` + quoted + `|` + password + `)`,
	},
	{
		hints: secretNameEnds, next: assignsAtOnce,
		expr: `(?im)(?:` + secretName + `)` + nameEnd + `[:=](?:\*\*)?(?: *[|>][+-]?)?(?:` + lineBreak + `)+` +
			`(?:\x60{3}\w*` + lineBreak + `)?[ \t]*\\*["'\x60]?([^` + stops + `]*[^` + stops + `:{\[(])` +
			`\\*["'\x60]?,?[ \t\r]*(?:$|\\[rn])`,
	},
	{
		hints: []string{"connectionstring", "connection_string", "connection-string"}, next: assigns,
		expr: `(?i)connection[_-]?string` + assigned + `(?:` + quoted + `|([^` + stops + `]+))`,
	},
	{
		hints: secretNameEnds, next: assignsAtOnce,
		expr: `(?i)(?:` + secretName + `|\buser(?:name)?` + assigned + `\S+[\s,;]+["']?pass)` + assigned +
			`(?:` + quoted + `|` + password + `)`,
	},
	// In a server's config file, and in a list of names and values, only a space or a comma follows the name.
	{
		hints: []string{"masterauth", "primaryauth", "requirepass", "file-pass", "bindpw", "rootpw"},
		expr: `(?im)(?:(?:^|\\n)[ \t]*[\w-]*(?:` + serverPassword + `)[ \t]+` +
			`|(?:` + serverPassword + `)\\*",[ \t]*)(?:` + quoted + `|` + password + `)`,
	},
	// To nginx and Apache, "pass" says where requests go on to. So an address after it is no password.
	{
		hints: []string{"proxy_pass"}, next: assigns, when: func(s string) bool { return !isAddress(s) },
		expr: `PROXY_PASS` + assigned + `(?:` + quoted + `|` + password + `)`,
	},
	{
		hints: []string{"pass", "_pw"}, next: assignsAtOnce,
		when: func(s string) bool { return looksRandom(s) && !isAddress(s) },
		expr: `(?:(?i:proxy[_.-]?pass)|[A-Z]_(?:PASS|PW))` + assigned + `(?:` + quoted + `|` + word + `)`,
	},
	{
		hints: []string{"auth"}, next: opensPair,
		expr: `(?i)(?:\bauth ?= ?|(?:basic|digest)auth)\(\s*\\*["'][^"'\n]*["'],\s*(?:` + quoted + `)`,
	},

	// These names also occur in prose ("no token: sign in"), so the value must look like a secret.
	{
		hints: []string{"token", "secret", "sig", "api key", "?code", "&code", "?key", "&key"},
		next:  assignsMoreThanAWord, when: looksRandom,
		expr: `(?i:token|secret|` + wordStart + `sig|api key|[?&](?:code|key))` + assigned +
			`(?:` + quoted + `|` + word + `)`,
	},
	{
		hints: []string{"password is", "password was", "passphrase is", " password "}, next: digitIsNear,
		when: mixesLettersAndDigits,
		expr: `(?i)(?:pass(?:word|phrase) (?:is|was):?|\blogin \S+\s+password) +\\*["'\x60*]*` +
			`([^` + stops + `*]*[^` + stops + `*.,;)])`,
	},
	// A generated key is taken for one after any name that fits, as in "--api-key K" or "my token is K".
	{
		hints: []string{"key", "secret", "pass", "pwd", "token", "credential", "auth", "cookie"},
		next:  keyIsNear, when: holdsKey,
		expr: `(?:(?i:(?:` + secretName + `|` + serviceKey + `|secret|token|credentials?|auth(?:orization)?|cookie)` +
			`(?:[_-]?(?:value|base))?)|[A-Z]_KEY)` +
			`(?:` + assigned + `\s*|(?: is)?\s+|[>(])\\*["'\x60]?([^` + stops + `;,&]{16,})`,
	},

	// These carry their marker in the middle: keys of Azure services, Entra client secrets, and tokens of Terraform
	// and Telegram.
	{
		hints: []string{"jqqj9", "q~", ".atlasv1.", ":aa"},
		expr: `([A-Za-z0-9]{52}JQQJ9[A-Za-z0-9]{19,}=*|[\w.~-]{3}\dQ~[\w.~-]{31,34}` +
			`|\w{14}\.atlasv1\.[\w=-]{60,})|\d{8}:(AA[\w-]{33})`,
	},
}

var urlHints = []string{"://", `:\/\/`}

func isURL(s string) bool {
	return slices.ContainsFunc(urlHints, func(hint string) bool { return strings.Contains(s, hint) })
}

// The tests of what follows a hint. Each looks only a little way ahead, so that a text is read in linear time.

func hasUserInfo(after string) bool {
	address, _, _ := strings.Cut(head(after, 2048), " ")
	return strings.Contains(address, "@")
}

// assigns passes over the rest of a name.
func assigns(after string) bool {
	return assignsAtOnce(strings.TrimLeft(head(after, 256), "abcdefghijklmnopqrstuvwxyz"))
}

// assignsAtOnce passes over only the quotes and markup that may close a name.
func assignsAtOnce(after string) bool {
	rest := strings.TrimLeft(head(after, 256), "\\\"'*] \t")
	return rest != "" && strings.ContainsAny(rest[:1], ":=%")
}

// valueFollows passes over what parts the two members of a name and value pair, an escaped line break included.
func valueFollows(after string) bool {
	return strings.HasPrefix(strings.TrimLeft(after, "\\\"', \t\r\n\fn"), "value")
}

// assignsMoreThanAWord spares a short value of letters, which is never taken for a secret, as in "code=unknown".
func assignsMoreThanAWord(after string) bool {
	return assignsAtOnce(after) && (len(after) > 16 || strings.ContainsFunc(after, isDigit))
}

func opensPair(after string) bool   { return strings.Contains(head(after, 4), "(") }
func digitIsNear(after string) bool { return strings.ContainsFunc(head(after, 40), isDigit) }
func keyIsNear(after string) bool   { return holdsKey(head(after, 200)) }

func head(s string, length int) string { return s[:min(len(s), length)] }
