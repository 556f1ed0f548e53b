package redact_test

import (
	"encoding/json"
	"strings"
	"testing"

	"aboard/internal/redact"
)

func TestJSONIsMaskedHoweverItIsEscapedAndIsOtherwiseUntouched(t *testing.T) {
	for _, c := range []struct{ text, raw, want string }{
		{
			`pa"ss<wörd`,
			`{"a":[{"b":"x pa\"ss\u003cw\u00f6rd y"}], "n":12345678901234567890}`,
			`{"a":[{"b":"x [redacted] y"}], "n":12345678901234567890}`,
		},
		{`a/b/c/d/e`, `{"a\/b\/c\/d\/e":"\u00e9"}`, `{"[redacted]":"\u00e9"}`},
		{`key😀12345`, `["\u006bey\ud83d\ude0012345"]`, `["[redacted]"]`},
		{`48151623`, `{"pin":48151623,"n":1}`, `{"pin":"[redacted]","n":1}`},
		{`pa"ss"word`, `{"inner":"{\"p\":\"pa\\\"ss\\\"word\"}"}`, `{"inner":"{\"p\":\"[redacted]\"}"}`},
		{`"pw":"hunter2"`, `{"a":1,"pw":"hunter2","b":"c"}`, `{"a":1,"[redacted]":"[redacted]","b":"c"}`},
		{`nothing-here`, `{"a":"line\nothing-here"}`, `{"a":"line\nothing-here"}`},
		{"line one\nline two", `["line one\r\nline two"]`, `["[redacted]"]`},
	} {
		target, err := redact.NewTarget(c.text)
		if err != nil {
			t.Fatal(err)
		}
		if got := target.MaskJSON(c.raw); got != c.want {
			t.Errorf("%s in %s\n got %s\nwant %s", c.text, c.raw, got, c.want)
		}
	}
}

func FuzzMaskedJSONStaysJSON(f *testing.F) {
	f.Add(`{"a":["password1",-1.5e3,"\"\\"]}`, "password1")
	f.Add(`{"a":12,"b":"c"}`, `2,"b":"c`)
	f.Fuzz(func(t *testing.T, raw, text string) {
		target, err := redact.NewTarget(text)
		if err != nil || !json.Valid([]byte(raw)) {
			return
		}
		masked := target.MaskJSON(raw)
		if !json.Valid([]byte(masked)) {
			t.Fatalf("%s became %s", raw, masked)
		}
		if masked != raw && !strings.Contains(masked, "[redacted]") {
			t.Fatalf("%s became %s with no mask", raw, masked)
		}
	})
}
