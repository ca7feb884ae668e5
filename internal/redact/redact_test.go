package redact

import (
	"math"
	"strings"
	"testing"
)

const secret = "Zq81mRt0Yp55LkWn3Bv7"

func TestSecretsAreMasked(t *testing.T) {
	for _, c := range []struct{ in, want string }{
		{"my api_key=@ please", "my api_key=<redacted> please"},
		{"API-KEY: @", "API-KEY: <redacted>"},
		{`{"apiKey": "@ and more"}`, `{"apiKey": "<redacted>"}`},
		{`{\"client_secret\":\"@\"}`, `{\"client_secret\":\"<redacted>\"}`},
		{
			"InstrumentationKey=@;IngestionEndpoint=https://a.example/",
			"InstrumentationKey=<redacted>;IngestionEndpoint=https://a.example/",
		},
		{"Server=db;Password=@;", "Server=db;Password=<redacted>;"},
		{"Authorization: Bearer @", "Authorization: Bearer <redacted>"},
		{"send bearer @", "send bearer <redacted>"},
		{"GITHUB_TOKEN=@", "GITHUB_TOKEN=<redacted>"},
		{"postgres://app:@@db/x", "postgres://app:<redacted>@db/x"},
		{"see https://a.example/chat?code=@&v=2.", "see https://a.example/chat?code=<redacted>&v=<redacted>."},
		{"https://a.example/#access=@", "https://a.example/#access=<redacted>"},
		{"use ghp_@@", "use <redacted>"},
		{"eyJ@.eyJ@.sig", "<redacted>"},
		{"eyJ@.e30.", "<redacted>"},
		{"xoxb-123456789012-abc", "<redacted>"},
		{"-----BEGIN RSA PRIVATE KEY-----\n@\n-----END RSA PRIVATE KEY----- end", "<redacted> end"},
	} {
		in := strings.Replace(c.in, "@", secret, max(1, strings.Count(c.in, "@")-strings.Count(c.want, "@")))
		if got := String(in); got != c.want {
			t.Errorf("String(%q) = %q, want %q", in, got, c.want)
		}
		if again := String(c.want); again != c.want {
			t.Errorf("redacting %q again gives %q", c.want, again)
		}
	}
}

func TestSecretsAsPeoplePasteThem(t *testing.T) {
	for _, shape := range []string{
		"--api-key §", "my password is §.", "**API key:** `§`", "api_key:\n  §", "<apiKey>§</apiKey>", "api_key%3D§",
		"AZURE_OPENAI_KEY=§", `{"key1": "§"}`, `"primaryKey": "§"`, "SECRET_KEY_BASE=§", "Cookie: session=§",
		`os.environ["API_KEY"] = "§"`, `api_key := "§"`, "api_key => '§'", `AzureKeyCredential("§")`,
		`api_key=Secret("§")`,
		"Authorization: §", "Authorization: ApiKey §", "Bearer%20§", "the secret token §",
		"DefaultEndpointsProtocol=https;AccountName=a;AccountKey=§==;EndpointSuffix=x",
		"SharedAccessSignature sr=x&sig=§&se=1",
		"connection_string=Host=a;Other=§", "Password={a;§}", "password=a&§", "password=a,§", `password="a\"§"`,
		`{\\\"api_key\\\": \\\"§\\\"}`, `line\nghp_§`, `line\nBearer §`, `https:\/\/a.example\/c?sv=1\u0026x=§`,
		`https:\/\/u:§@h`,
		"https://§@git.example/r", "https://§:x@git.example/r", "https://u:a/§@h/x", "https://u:§?a=b@h/x?c=§",
		"bot.example/chat?code=§",
		"bot123456789:AA§abcdefghijklm", "https://hooks.slack.com/services/T0/B0/§", "sk-proj-a_§",
	} {
		got := String(strings.ReplaceAll(shape, "§", secret))
		if strings.Contains(got, secret[4:]) || String(got) != got {
			t.Errorf("%s gives %s, and then %s", shape, got, String(got))
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, s := range []string{
		"could not get a token: sign in first", "max_tokens: 4096", "support:3", "http://localhost:8080/chat",
		"api_key: ${{ secrets.KEY }}", "idempotency_key: pool-48", "task-adherence-evaluator-results",
		"Is it https://a.example?",
		"reset-password:3", "sk-agent-support-eval-2024-v3.jsonl", `{"password":null}`, "use_api_key: false",
		"api_key={{key}}",
		"agent.yaml:3: api_key: unknown key", "idempotency_key: " + secret, "http://localhost:8080/@me",
		"abfss://data@store.example/x",
		`{"proxy_pass": "http://127.0.0.1:8080/api"}`, "proxy_pass: $upstream", "ProxyPass=app:8080",
		"PROXY_PASS=http://app:8080", "FASTCGI_PASS=127.0.0.1:9000",
		"FASTCGI_PASS=unix:/run/php8.sock", `["masterauth", "", "port", "6379"]`, "Set requirepass before you start",
		"secrets/" + secret, "the password reset of commit 3d3c42e5aac5ba805825da76410c181273ba90b1",
	} {
		if got := String(s); got != s {
			t.Errorf("String(%q) = %q", s, got)
		}
	}
}

func TestShortPasswordsAreKnownByTheirPlace(t *testing.T) {
	for _, shape := range []string{
		"DB_PASS=§", "export SMTP_PASS='§'", "db.pass: §", "NEXUS_PASS=§", "MYSQL_PWD=§", "user: ann, pass: §",
		"curl -u admin:§ https://a.example", "curl -s \\\n  --user 'admin:§'", `curl -su \"admin:§\"`,
		"<password>§</password>", `<w:Password Type="text">§</w:Password>`, "<secret><![CDATA[§]]></secret>",
		"<password>\n  §\n</password>", `<add key="ClearTextPassword" value="§" />`,
		"- name: DB_PASSWORD\n  value: §", `{"name": "API_TOKEN", "value": "§"}`,
		"password:\n  §\nuser: ann", "Password:\r\n§\r\n", `password:\n  §\n`, "password: |\n  §",
		"Your password:\n\n```\n§\n```", "\"password\":\n  \"§\",", "My password is §.", "login ann password §",
		"tool --password §", "mysql -u root -p§ shop", "sshpass -p § ssh host", "az login -u app -p § --tenant t",
		"PROXY_PASS=§", "proxy_pass: §", `{"masterauth": "§"}`, `["requirepass", "§", "port"]`, "rootpw §",
		"port 6379\nrequirepass §\n", `port 6379\nmasterauth \"§\"`, "tls-key-file-pass: §",
		`auth=("ann", "§")`, `HTTPBasicAuth('ann', '§')`,
	} {
		got := String(strings.ReplaceAll(shape, "§", "tulip7!x"))
		if want := strings.ReplaceAll(shape, "§", Mask); got != want || String(got) != got {
			t.Errorf("%q gives %q, and then %q", shape, got, String(got))
		}
	}
}

func TestTokensAreKnownByTheirShape(t *testing.T) {
	for _, shape := range []string{
		"rk_live_§", "sk_test_§", "gsk_§§", "ya29.a0-§_§", "xai-§", "pplx-§", "SG.§.§", "dapi§", "hvs.§", "whsec_§",
		"glrt-§", "sk-ant-api03-a-b_§", "lsv2_pt_§_ab", "ABSK§+/§", "AKIA" + strings.ToUpper(secret[:16]),
		"hf_" + strings.Repeat("aB", 17),
	} {
		token := strings.ReplaceAll(shape, "§", secret)
		for _, around := range []string{"§", "Use §.", `"§"`, `a\n§`, "键§键", "x%20§", "a/§ b"} {
			got := String(strings.ReplaceAll(around, "§", token))
			if got != strings.ReplaceAll(around, "§", Mask) {
				t.Errorf("%s in %s gives %s", shape, around, got)
			}
		}
	}
}

func TestAnswersIdsAndNamesAreKept(t *testing.T) {
	for _, s := range []string{
		"To reset your password: go to Settings.", "To change your password:\n1. Open Settings\n2. Save",
		"**Password:** Choose a new one", "Your password is case-sensitive, and the password is 12-character.",
		"password:\n  type: string", "password:\n  valueFrom:\n", "The --password flag is required.",
		"regression.must_pass: refund-2024-01", "first_pass=draft-0001", "PASS: TestOrder1234", "bypass=route-66-a",
		"Boarding pass: BA2490-17C", "docker run -u 1000:1000 -p 8080:80 app", "mkdir -p out", "mysql -u root -p shop",
		"curl -u admin https://a.example:8443/x", "PWD is set", "<token>", "<b>key</b>", "Key points: none",
		"task_completion_rate_by_category", "hf_model_evaluation_results", "npm_config_registry_url",
		"sk_learn_v2_test",
		"ASIAPACIFICREGIONSALESREPORT", "dapibus-pellentesque-lorem", "0a1b2c3d-1111-2222-3333-444444444444",
		"evalrun_3d3c42e5aac5ba805825da76410c1812", "call_" + secret, "gpt-4.1-mini-2025-04-14.json",
		"author: 3d3c42e5aac5ba805825da76410c181273ba90b1", "ann@a.example wrote to https://a.example/x",
	} {
		if got := String(s); got != s {
			t.Errorf("String(%q) = %q", s, got)
		}
	}
}

func TestOwnSecretsAreKnownByValue(t *testing.T) {
	const commit = "3d3c42e5aac5ba805825da76410c181273ba90b1"
	saved := ownSecrets
	t.Cleanup(func() { ownSecrets = saved })
	ownSecrets = func() []string {
		return secretValues([]string{
			"DB_PASS=tulip7!x", "SYSTEM_ACCESSTOKEN=tulip7!x-and-more", "Search_Key=" + secret,
			"POSTGRES_PASSWORD=postgres", "AZURE_TOKEN_CREDENTIALS=EnvironmentCredential", "PWD=/srv/app-1",
			"SSH_PRIVATE_KEY=/srv/id_1", "CACHE_KEY=" + commit, "SORT_KEY=order-id", "API_KEY=1", "TOKEN_FILE=a/b.txt1",
		})
	}
	got := String("tulip7!x tulip7%21x tulip7!x-and-more " + secret)
	if want := "<redacted> <redacted> <redacted> <redacted>"; got != want {
		t.Errorf("got %s", got)
	}
	const ordinary = "postgres EnvironmentCredential /srv/app-1 /srv/id_1 order-id 1 a/b.txt1 " + commit
	if got := String(ordinary); got != ordinary {
		t.Errorf("got %s", got)
	}
}

const answer = "Thanks for asking. The key step is to reset your password from the sign-in page: open " +
	"https://help.example/account, choose Security, and enter the code that we send to ann@a.example. Your order " +
	"0a1b2c3d-1111-2222-3333-444444444444 has passed its checks, and the token of thanks is on its way. "

func TestProseMeetsNoRegularExpression(t *testing.T) {
	for i, hinted := range hintedPatterns(strings.ToLower(answer)) {
		if hinted {
			t.Errorf("an ordinary answer runs %s", patterns[i].expr)
		}
	}
}

func BenchmarkAnswer(b *testing.B) {
	text := strings.Repeat(answer, 4)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		String(text)
	}
}

func TestAQueryAloneIsNoSecret(t *testing.T) {
	if HasSecret("https://wiki.example/page?id=7") || !HasSecret("https://a.example/blob?sig="+secret) {
		t.Error("HasSecret must pass a page id and catch a signature")
	}
}

func TestJSON(t *testing.T) {
	got, err := JSON(map[string]any{
		"api_key": []string{"plain"}, "password=" + secret: []any{math.NaN(), 1.5}, "text": "pwd=" + secret,
	})
	want := `{"api_key":["<redacted>"],"password=<redacted>":[null,1.5],"text":"pwd=<redacted>"}` + "\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestJSONHoldsNothingThatALogWouldActOn(t *testing.T) {
	const want = `"é #\u0023vso[ \u009b2J \u202e."` + "\n"
	if got, err := JSON("é ##vso[ \u009b2J \u202e."); err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func FuzzString(f *testing.F) {
	f.Add("https://a:b@c/?d=e#f=g token=12345678")
	f.Fuzz(func(t *testing.T, before string) {
		got := String(before + "\n.\napi_key=" + secret)
		if !strings.Contains(before, secret) && strings.Contains(got, secret) {
			t.Errorf("the key survives in %q", got)
		}
	})
}

func TestSecretFiles(t *testing.T) {
	for name, want := range map[string]bool{
		".env": true, "app/.ENV.prod": true, "prod.env": true, "certs/tls.key": true, "id_ed25519": true,
		".git/config": true, "prompts/environment.md": false, "keys.txt": false, "secrets.md": false,
	} {
		if IsSecretFile(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
	if !IsEnvText("# local\nexport A=b\n\nc_d=e\n") || IsEnvText("Be brief.\nTONE=calm\nUse x=1 if asked.\n") {
		t.Error("an env file is one whose lines mostly set variables")
	}
}
