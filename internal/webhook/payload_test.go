package webhook

import (
	"encoding/json"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"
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
		{form, "result=FAILED on c++ build", "result=FAILED on c++ build", ""},
		{form, "lang=c++", "lang=c++", ""},
		{form, "sum=1+1 & 50%25 off", "sum=1+1 & 50%25 off", ""},
		{form, "text=c++ & R&D failed&url=a%2Fb", "c++ & R&D failed", "c++ & R&D failed\n\n" + `{"url":"a/b"}`},
		{form, `payload={"text":"1+1"}`, "1+1", ""},
		{form, "result=it failed&password=hunter2&n=1", "result=it failed&password=[redacted]&n=1", ""},
		{form, "result=FAILED+on+c%2B%2B+build", `{"result":"FAILED on c++ build"}`, ""},
		{form, "text=Two++spaces", "Two  spaces", ""},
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
		"log=as typed&use=%61" + token[1:],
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

// What comes before the credential shrinks to nothing, so the place where reading stopped is within the note.
func TestNoCutLeavesTheStartOfACredential(t *testing.T) {
	token := secret.New(secret.Token)
	for kept := 8; kept < len(token)+8; kept++ {
		for _, body := range []string{
			"a" + strings.Repeat("\x00", maxRead-kept-2) + " " + token + " and so on",
			`{"a":` + strings.Repeat(" ", maxRead-kept-6) + `"` + token + ` and so on"}`,
			`{"text":"` + strings.Repeat(`\u0000`, (maxRead-kept)/6) + " " + token + ` and so on"}`,
		} {
			if p := read(t, body, "Content-Type", form); strings.Contains(p.Summary+p.Note, token[:7]) {
				t.Fatalf("%d bytes before the cut: got %q", kept, p.Note)
			}
		}
	}
}

func TestALargeBodyKeepsItsSummaryAndBuildsNoTree(t *testing.T) {
	const size = 8 << 20
	list, text := "["+strings.Repeat("{},", size/3)+"{}]", `"`+strings.Repeat(`é\n `, size/5)+`"`
	deep := strings.Repeat("[", 5000) + text + strings.Repeat("]", 5000)
	for _, bulk := range []string{list, text, deep} {
		for _, c := range []struct{ event, fields, want string }{
			{"", `"text":"Build 7 failed"`, "Build 7 failed"},
			{"workflow_job", `"workflow_job":{"name":"test","conclusion":"failure"}`, `job "test" ended in failure`},
		} {
			body := []byte(`{"bulk":` + bulk + "," + c.fields + "}")
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			p, err := parsePayload(http.Header{"X-Github-Event": {c.event}}, body, noteSize)
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; err != nil || p.Summary != c.want ||
				!strings.HasPrefix(p.Note, c.want+"\n\n"+`{"bulk":`) || len(p.Note) > noteSize || used > 3*size {
				t.Errorf("%.9s: got %q and %v, with %d bytes allocated", bulk, p.Summary, err, used)
			}
		}
	}
}

func TestAStringKeepsItsStartWhereverItIsCut(t *testing.T) {
	const unit = `ab\\\"\u00e9\ud83d\udea2 `
	for shift := range len(unit) {
		p := read(t, `{"job":{"log":["`+strings.Repeat("x", shift)+strings.Repeat(unit, maxRead/10)+`"]}}`,
			"Content-Type", "application/json")
		if !strings.Contains(p.Summary, `ab\\\"é🚢 ab`) {
			t.Errorf("shifted by %d: got %q", shift, p.Summary)
		}
	}
}

func TestANumberThatWasCutIsLeftOut(t *testing.T) {
	for data, want := range map[string]string{`{"a":1,"b":23`: `{"a":1}`, `[null,[1,23`: `[null,[1]]`} {
		if got := string(encode(cleanData(data))); got != want {
			t.Errorf("%s: got %s", data, got)
		}
	}
}

func TestABodyTooDeepForJSONIsText(t *testing.T) {
	body := strings.Repeat("[", maxBody/2) + strings.Repeat("]", maxBody/2)
	if p := read(t, body, githubHeader, "push"); !strings.HasPrefix(p.Note, body[:noteSize/2]) {
		t.Errorf("got %.80q", p.Note)
	}
}

func TestDataCutAnywhereStillEncodes(t *testing.T) {
	const whole = ` { "a" : [1, -2.5e3, true, null, "\u00e9\"\\é]"], "b\n": {"c": {}, "d": []} }`
	data := parseJSON([]byte(whole)).Raw
	for end := 1; end <= len(data); end++ {
		if got := encode(cleanData(data[:end])); !json.Valid(got) {
			t.Errorf("%s: got %q", data[:end], got)
		}
	}
	const want = `{"a":[1,-2.5e3,true,null,"é\"\\é]"],"b":{"c":{},"d":[]}}`
	if got := string(encode(cleanData(data))); got != want {
		t.Errorf("got %s", got)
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
		err := in.verify(http.Header{"X-Hub-Signature-256": {signature}}, []byte("Hello, World!"), time.Time{})
		if (err == nil) != want {
			t.Errorf("%q: got %v", signature, err)
		}
	}
}
