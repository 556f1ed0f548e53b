package secret_test

import (
	"regexp"
	"strings"
	"testing"

	"aboard/internal/secret"
)

var kinds = []secret.Kind{secret.Token, secret.Key, secret.Session, secret.Code, secret.Ticket, secret.Hook}

func TestNewCredentialsAreDistinctAndUseTheWholeAlphabet(t *testing.T) {
	seen := map[string]bool{}
	characters := map[rune]bool{}
	for _, kind := range kinds {
		shape := regexp.MustCompile("^" + string(kind) + "[A-Za-z0-9]{32}$")
		for range 100 {
			credential := secret.New(kind)
			if !shape.MatchString(credential) || seen[credential] {
				t.Fatalf("got %q", credential)
			}
			seen[credential] = true
			for _, r := range credential[len(kind):] {
				characters[r] = true
			}
		}
	}
	if len(characters) != 62 {
		t.Errorf("%d characters were used", len(characters))
	}
}

// Stored hashes have to match in every later release.
func TestHashIsSHA256InHex(t *testing.T) {
	if got := secret.Hash("abc"); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("got %s", got)
	}
}

// fill makes up the random part of a key, so that this file holds nothing that a scanner would report.
func fill(n int) string { return strings.Repeat("aB3", n)[:n] }

func samples() map[string]string {
	dashes := strings.Repeat("-", 5)
	pem := func(label, body string) string {
		return dashes + "BEGIN " + label + dashes + body + dashes + "END " + label + dashes
	}
	all := map[string]string{
		pem("OPENSSH PRIVATE KEY", "\n"+fill(70)+"\n"+fill(9)+"==\n"):            "private key",
		pem("RSA PRIVATE KEY", "\r\nProc-Type: 4,ENCRYPTED\r\n"+fill(64)+"\r\n"): "private key",
		pem("PRIVATE KEY", `\n`+fill(64)+`\n`):                                   "private key",
		pem("PGP PRIVATE KEY BLOCK", "\n\n"+fill(64)+"\n"):                       "private key",

		"sk-ant-api03-" + fill(40) + "_-" + fill(50): "Anthropic",
		"sk-proj-" + fill(100):                       "OpenAI",
		"sk-" + fill(48):                             "OpenAI",
		"sk-or-v1-" + fill(64):                       "OpenRouter",
		"hf_" + fill(34):                             "Hugging Face",
		"AKIA" + strings.ToUpper(fill(16)):           "AWS",
		"aws_secret_access_key = " + fill(40):        "AWS",
		"AIza" + fill(35):                            "Google",
		"ghp_" + fill(36):                            "GitHub",
		"ghs_" + fill(36):                            "GitHub",
		"github_pat_" + fill(22) + "_" + fill(59):    "GitHub",
		"glpat-" + fill(20):                          "GitLab",
		"npm_" + fill(36):                            "npm",
		"xoxb-" + "1234567890-" + fill(24):           "Slack",
		"sk_live_" + fill(24):                        "Stripe",
		"whsec_" + fill(43) + "=":                    "signing secret",
		"SG." + fill(22) + "." + fill(43):            "SendGrid",

		"hooks.slack.com/services/T01/B02/" + fill(24):        "Slack",
		"eyJ" + fill(17) + ".eyJ" + fill(40) + "." + fill(43): "JSON web token",
	}
	for _, kind := range kinds {
		all[secret.New(kind)] = "aboard"
	}
	return all
}

func TestCredentialsAreFoundAndMaskedWhereverTheyStand(t *testing.T) {
	frames := []string{
		"§", "use `§`, then §.", "KEY=§\r\n", `{"log":"a\n§"}`,
		"Bearer%20§", `code\u003d§`, "鍵は§です", "TOKEN_§",
	}
	for credential, want := range samples() {
		for _, frame := range frames {
			text := strings.ReplaceAll(frame, "§", credential)
			if what, found := secret.Detect(text); !found || !strings.Contains(what, want) {
				t.Errorf("Detect(%q) = %q, %v; want %s", text, what, found, want)
			}
			if got := secret.Mask(text); got != strings.ReplaceAll(frame, "§", secret.Masked) {
				t.Errorf("Mask(%q) = %q", text, got)
			}
		}
	}
}

func TestAKeyBlockThatWasCutShortIsMaskedToItsEnd(t *testing.T) {
	text := `{"a":"-----BEGIN EC ` + `PRIVATE KEY-----\n` + fill(64) + `","b":1}`
	if got := secret.Mask(text); got != `{"a":"[redacted]","b":1}` {
		t.Errorf("got %q", got)
	}
}

func TestAPasswordInAURLIsFoundAndMasked(t *testing.T) {
	for _, password := range []string{
		fill(12), "hunter2", "correct-horse-battery", "p%40ssw0rd!9", "%40" + fill(9), "Xk7*pQ2*mZ9",
		"p@ssw0rd!9", "@" + fill(9), fill(9) + "@" + fill(4) + "@" + fill(4),
	} {
		for _, user := range []string{"postgres://app", "redis://", "https://ci-bot", "smtp://ci@example.test"} {
			text := "use " + user + ":" + password + "@db.example.com/shop now"
			scheme, _, _ := strings.Cut(text, "://")
			if _, found := secret.Detect(text); !found ||
				secret.Mask(text) != scheme+secret.Masked+"db.example.com/shop now" {
				t.Errorf("%q gives %q", text, secret.Mask(text))
			}
		}
	}
}

func TestAPasswordWithASlashInAURLIsFoundAndMasked(t *testing.T) {
	for _, password := range []string{
		"q7Rk/vB2+Lw9zXc=", "/q7RkvB2Lw9zXc", "q7RkvB2Lw9zXc/", "7qRk/vB2/Lw9", "Tr0ub/dor&3",
	} {
		for _, user := range []string{"postgres://app", "redis://", "https://ci-bot"} {
			url := user + ":" + password + "@db.example.com/shop"
			scheme, _, _ := strings.Cut(url, "://")
			if !secret.Is(url) || secret.Mask(url) != scheme+secret.Masked+"db.example.com/shop" {
				t.Errorf("%q gives %q", url, secret.Mask(url))
			}
		}
	}
}

func TestOnlyThePasswordOfAURLsParametersIsMasked(t *testing.T) {
	const frame = "psql postgres://db:5432/shop?user=app&password=§&ssl=true now"
	got := secret.Mask(strings.ReplaceAll(frame, "§", fill(12)))
	if got != strings.ReplaceAll(frame, "§", secret.Masked) {
		t.Errorf("got %q", got)
	}
}

func TestARealCredentialIsFoundBehindAPlaceholder(t *testing.T) {
	for _, frame := range []string{
		"sk-ant-your-key-goes-right-here §",
		"https://§:x@example.test",
		"-----BEGIN " + "PRIVATE KEY----- or §",
	} {
		what, _ := secret.Detect(strings.ReplaceAll(frame, "§", "ghp_"+fill(36)))
		if !strings.Contains(what, "GitHub") {
			t.Errorf("%s gives %q", frame, what)
		}
	}
}

func TestOnlyAWholeCredentialIsOne(t *testing.T) {
	whole := samples()
	whole["https://hooks.slack.com/services/T01/B02/"+fill(24)] = ""
	whole["postgres://app:"+fill(12)+"@db:5432/shop"] = ""
	whole["jdbc:postgresql://db:5432/shop?user=app&password="+fill(12)+"&ssl=true"] = ""
	for credential := range whole {
		if !secret.Is(credential) || secret.Is("see "+credential) || secret.Is(credential+" and more") {
			t.Errorf("%q is not told from a text that has it", credential)
		}
	}
}

func TestEverydayTextIsNoCredential(t *testing.T) {
	for _, text := range []string{
		"",
		"fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
		"0b8f6d1e-3c2a-4f5b-9a7d-1e2f3a4b5c6d",
		"sha256:" + secret.Hash("x"),
		"tab_" + fill(32) + " and task-" + fill(40),
		"tokens start with ab_ or ghp_, keys with sk-ant- or AKIA",
		"ab_" + fill(31),
		"sk-learn-is-a-library-for-machine-learning-in-python",
		"hf_hub_download_with_a_rather_long_function_name",
		"npm_config_registry_and_some_other_long_setting",
		"AWS_SECRET_ACCESS_KEY=${{ secrets.AWS_SECRET_ACCESS_KEY }}",
		"-----BEGIN PUBLIC KEY-----\n" + fill(64),
		"-----BEGIN CERTIFICATE-----\n" + fill(64),
		"pk_live_" + fill(24),
		"postgres://postgres@localhost:5432/shop",
		"smtp://user:password@mail?from=ci@example.test and git+ssh://git@example.test:shop/api.git@v1.2.3",
		"postgres://user:password@localhost/shop and amqp://guest:guest@mq",
		"postgres://app:${PGPASSWORD}@db, …://app:$DB_PASS@db, ://a:<password>@db, " +
			"://a:{{ .Password }}@db, ://%s:%s@%s",
		"redis://:********@cache mysql://shop:DB_PASSWORD@db postgres://shopper:shopper@db ://a:your-password@db",
		"https://example.test:8443/@ada and ssh://git@example.test:22/shop and http://localhost:7420?by=a@b",
		"http://localhost:5173/src/Cart/@vite/client http://web:PORT/api/Users/ada@shop.test http://web:${P}/Cart/@x",
		"file://C:/Users/Ada/node_modules/@types http://[::1]:8080/Users/@ada docker://alpine:edge/slim@latest",
		"git+ssh://git@example.test:Shop/api.git@v1 ssh://github.com:Shop/api@main s3://logs:2026/May/ada@shop.test",
		"AKIA" + "IOSFODNN7EXAMPLE",
		"aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
		"the file starts with -----BEGIN RSA " + "PRIVATE KEY----- since 3f786850e387550fdab836ed7e6dc881de23001b",
		"-----BEGIN " + "PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
		"sk-ant-your-key-here, sk-ant-api03-your-key-goes-right-here and sk-proj-YOUR_OPENAI_KEY_GOES_HERE",
		"the branch sk-admin-dashboard-v2-pass, or glpat-rotation-script-cleanup-2026",
		"ghp_" + strings.Repeat("x", 36),
	} {
		if what, found := secret.Detect(text); found || secret.Mask(text) != text {
			t.Errorf("%q was taken for %s", text, what)
		}
	}
}

func BenchmarkDetect(b *testing.B) {
	for name, text := range map[string]string{
		"a post":           strings.Repeat("the migration is ready, though it might need a review. ", 4),
		"1 MiB of eyJ-":    strings.Repeat("eyJ-", 1<<18),
		"1 MiB of sk-ant-": strings.Repeat("sk-ant-", 1<<20/7),
		"1 MiB of gh":      strings.Repeat("gh ", 1<<20/3),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				secret.Detect(text)
			}
		})
	}
}
