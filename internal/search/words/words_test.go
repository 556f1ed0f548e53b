package words_test

import (
	"slices"
	"testing"

	"aboard/internal/search/words"
)

func terms(text string) []string {
	var found []string
	for word := range words.In(text) {
		if word.Kind != words.Filler {
			found = append(found, word.Term)
		}
	}
	return found
}

func TestWhatIsTypedMeetsWhatWasWritten(t *testing.T) {
	for typed, written := range map[string]string{
		"deploying":      "We DEPLOYED it",
		"break":          "who broke main",
		"postgres":       "moved to PostgreSQL",
		"configuration":  "the configs",
		"cafe resume":    "Café, re\u0301sume\u0301",
		"STRASSE lodz":   "Straße in Łódź",
		"ПРИВЕТ":         "привет, мир",
		"abc123":         "ＡＢＣ１２３",
		"auth/token.go":  "see `internal/auth/token.go:42`",
		"migration_028":  "(migration-028)",
		"signin":         "the sign-in page",
		"refresh token":  "call refreshToken()",
		"refresh_token":  "call refreshToken()",
		"getuserbyid":    "getUserById",
		"server":         "HTTPServer",
		"数据库":            "我们把数据库迁移了",
		"库":              "我们把数据库迁移了",
		"データベース":         "ﾃﾞｰﾀﾍﾞｰｽを移行した",
		"redis":          "把Redis换掉",
		"배포":             "배포가 끝났다",
		"🚀":              "shipped🚀\ufe0f",
		"c++":            "in C++, sadly",
		"\ufeffrollback": "rollback\r\n",
	} {
		asked, have := terms(typed), terms(written)
		if len(asked) == 0 ||
			slices.ContainsFunc(asked, func(term string) bool { return !slices.Contains(have, term) }) {
			t.Errorf("%q gives %q, but %q only %q", typed, asked, written, have)
		}
	}
}

func TestThingsThatDifferStayApart(t *testing.T) {
	for typed, written := range map[string]string{
		"migration-028": "migration-029 needs 028",
		"1.12":          "1 11.2 12",
		"c++":           "C and C#",
		"ガス":            "カス",
		"数据":            "据数",
	} {
		have := terms(written)
		if !slices.ContainsFunc(terms(typed), func(term string) bool { return !slices.Contains(have, term) }) {
			t.Errorf("%q has every term of %q", written, typed)
		}
	}
}

func TestARandomKeyIsOneTerm(t *testing.T) {
	if got := terms("xK9aBq2ZtYw"); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}

func TestATimeIsRecognisedInItsCommonForms(t *testing.T) {
	for text, want := range map[string]bool{
		"freeze starts on Friday": true, "at 15:30": true, "since 2024": true, "in February": true, "ten minutes": true,
		"port 8080": false, "main.go:42": false, "freeze is on": false,
	} {
		if got := words.TellsWhen(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
