package window

import (
	"html/template"
	"regexp"
	"strings"
	"testing"

	"aboard/internal/wire"
)

func TestARowSaysWhatKindOfAuthorItHas(t *testing.T) {
	templates := template.Must(
		template.New("").Funcs(functions(loadAssets())).ParseFS(templateFiles, "templates/*.html"))
	ada := wire.Actor{ID: "1", Handle: "ada"}
	r := newReader("ada", false, []wire.Actor{ada})
	for _, test := range []struct {
		message wire.Message
		author  string
		forMe   bool
	}{
		{wire.Message{From: "grace", Human: true, Hand: "helm"}, "grace person", true},
		{wire.Message{From: "scout", Hand: "helm"}, "scout :helm", true},
		{wire.Message{From: "scout", Hand: "helm", Source: "grace"}, "scout :helm as “ grace ”", true},
		{wire.Message{From: "grace", Human: true, Via: "system"}, "grace system", true},
		{wire.Message{From: "grace", Via: "webhook", Source: "<ci>"}, "&lt;ci&gt; webhook", false},
		{wire.Message{From: "scout", Hand: "helm", Crew: true}, "scout :helm", false},
	} {
		test.message.Body = new("@ada hello")
		test.message.Addressed = !test.message.Crew
		row := r.row(test.message)
		var author strings.Builder
		if err := templates.ExecuteTemplate(&author, "author", row); err != nil {
			t.Fatal(err)
		}
		got := strings.Join(strings.Fields(regexp.MustCompile(`<.*?>`).ReplaceAllString(author.String(), " ")), " ")
		if pill := strings.Contains(string(row.HTML), `class="tag"`); got != test.author || row.ForMe != test.forMe ||
			pill != test.forMe {
			t.Errorf("%+v is shown as by %q, for me: %v, in %s", test.message, got, row.ForMe, row.HTML)
		}
	}
}
