package webhook

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"aboard/internal/secret"
)

const (
	form     = "application/x-www-form-urlencoded"
	noteSize = 64 << 10
)

func read(t *testing.T, body string, header ...string) inboundPayload {
	t.Helper()
	h := http.Header{}
	h.Set(header[0], header[1])
	p, err := parsePayload(h, []byte(body), noteSize)
	if err != nil {
		t.Fatalf("%.80q: %v", body, err)
	}
	return p
}

func TestABodyReadsAsItsSenderMeantIt(t *testing.T) {
	for _, c := range []struct{ contentType, body, summary, note string }{
		{"text/plain", "Build 7 passed\r\nin 3 min\r\n", "Build 7 passed\nin 3 min", ""},
		{"", "a=b", "a=b", ""},
		{"text/plain", "\xff\xfeo\x00k\x00 \x00\xe9\x00", "ok é", ""},
		{"text/plain", "caf\xe9\x00!", "caf\ufffd!", ""},
		{"application/json", "\ufeff" + `{"text": "Deployed <b> & done"}`, "Deployed <b> & done", ""},
		{"application/json", `{"content":"Up","id":12345678901234567890}`,
			"Up", "Up\n\n" + `{"id":12345678901234567890}`},
		{"application/json", `{"status": "red", "text": 3}`, `{"status":"red","text":3}`, ""},
		{"application/json", `[1, "a\u0000b"]`, `[1,"ab"]`, ""},
		{"application/json", `{"text": "cut`, `{"text": "cut`, ""},
		{"application/json", `{}`, `{}`, ""},
		{form, `{"text": "a+b = 100%"}`, "a+b = 100%", ""},
		{form, "C++ build is 100% done, x=1", "C++ build is 100% done, x=1", ""},
		{form, "cover=100%", "cover=100%", ""},
		{form, "text=Tests+passed%21&job=7", "Tests passed!", "Tests passed!\n\n" + `{"job":"7"}`},
		{form + "; charset=utf-8", "payload=" + url.QueryEscape(`{"text":"Hi"}`), "Hi", ""},
		{"multipart/form-data; boundary=b",
			"--b\r\nContent-Disposition: form-data; name=\"text\"\r\n\r\nHi\r\n--b--\r\n", "Hi", ""},
	} {
		if c.note == "" {
			c.note = c.summary
		}
		if got := read(t, c.body, "Content-Type", c.contentType); got != (inboundPayload{c.summary, c.note}) {
			t.Errorf("%q: got %q", c.body, got)
		}
	}
}

func TestNoSpellingCarriesACredentialIn(t *testing.T) {
	token := secret.New(secret.Token)
	for _, body := range []string{
		"use " + token,
		`{"text":"use \u0061` + token[1:] + `"}`,
		`{"` + token + `":["` + token + `"]}`,
		`{"db":{"Password":"` + token[3:] + `"}}`,
		"text=use+%61" + token[1:],
		"use a\x00" + token[1:],
		strings.Repeat("x ", maxSummary/2-10) + token,
		strings.Repeat("x ", noteSize/2-16) + token + " and on and on and on",
	} {
		if p := read(t, body, "Content-Type", form); strings.Contains(p.Summary+p.Note, token[3:11]) ||
			!strings.Contains(p.Note, "[red") {
			t.Errorf("got %q", p.Note[max(0, len(p.Note)-80):])
		}
	}
}

func TestALargeBodyIsCutBetweenCharacters(t *testing.T) {
	p := read(t, strings.Repeat("🚢", 1<<18), "Content-Type", "text/plain")
	if utf8.RuneCountInString(p.Summary) != maxSummary || len(p.Note) > noteSize || !strings.HasSuffix(p.Note, "🚢…") {
		t.Errorf("got %d characters of summary and %d bytes of note", utf8.RuneCountInString(p.Summary), len(p.Note))
	}
}

func TestAGitHubEventBecomesOneLine(t *testing.T) {
	const pull = `"pull_request":{"number":12,"title":"Add a cart","merged":true,` +
		`"html_url":"https://git.test/12","head":{"ref":"cart"},"base":{"ref":"main"}}`
	for _, c := range []struct{ event, fields, want string }{
		{"push", `"ref":"refs/heads/main","after":"0123456789abcdef","commits":[{},{}],` +
			`"head_commit":{"message":"Fix tax\n\nWhy"},"compare":"https://git.test/c"`,
			`ada pushed 2 commits to main (0123456) "Fix tax" https://git.test/c`},
		{"push", `"ref":"refs/heads/a/b","forced":true,"commits":[{"message":"Redo"}],"head_commit":null`,
			`ada force-pushed 1 commit to a/b "Redo"`},
		{"push", `"ref":"refs/tags/v1","commits":[]`, "ada pushed tag v1"},
		{"push", `"ref":"refs/heads/old","deleted":true`, "ada deleted old"},
		{"push", `"commits":7,"head_commit":[]`, "ada pushed"},
		{"pull_request", `"action":"opened",` + pull,
			`ada opened pull request #12 "Add a cart" (cart into main) https://git.test/12`},
		{"pull_request", `"action":"closed",` + pull,
			`ada merged pull request #12 "Add a cart" (cart into main) https://git.test/12`},
		{"pull_request", `"action":"ready_for_review","number":3`, `ada set "ready for review" on pull request #3`},
		{"workflow_run", `"action":"completed","workflow_run":{"name":"CI","conclusion":"failure",` +
			`"head_branch":"main","head_sha":"abcdef0123","html_url":"https://git.test/r"}`,
			`workflow "CI" ended in failure on main (abcdef0) https://git.test/r`},
		{"workflow_job", `"workflow_job":{"name":"test","workflow_name":"CI","status":"in_progress","conclusion":null}`,
			`job "test" of "CI" is in progress`},
		{"issues", `"action":"opened","issue":{"number":4,"title":"Slow"}`, `ada opened issue #4 "Slow"`},
		{"ping", `"hook_id":1`, "GitHub is connected."},
		{"star", `"action":"created"`, "star created by ada"},
	} {
		p := read(t,
			`{"repository":{"full_name":"acme/shop","keys_url":"https://api.github.com/repos/acme/shop/keys"},`+
				`"sender":{"login":"ada"},`+c.fields+`}`,
			"X-GitHub-Event", c.event)
		if p.Summary != "acme/shop: "+c.want || !strings.HasPrefix(p.Note, p.Summary+"\n\n{") ||
			strings.Contains(p.Note, "keys_url") {
			t.Errorf("%s: got %q, want %q", c.event, p, c.want)
		}
	}
}

// The secret, body and digest are the example in GitHub's documentation.
func TestGitHubsOwnExampleVerifies(t *testing.T) {
	const digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	in := &inboundHook{Secret: "It's a Secret to Everybody"}
	for signature, want := range map[string]bool{
		"sha256=" + digest: true, strings.ToUpper("sha256=" + digest): true, digest: true,
		"": false, "sha256=": false, "sha256=" + digest[:62]: false, "sha256=0" + digest[1:]: false,
		"sha1=" + digest: false,
	} {
		err := in.verify(http.Header{"X-Hub-Signature-256": {signature}}, []byte("Hello, World!"))
		if (err == nil) != want {
			t.Errorf("%q: got %v", signature, err)
		}
	}
}
