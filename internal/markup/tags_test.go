package markup_test

import (
	"strings"
	"testing"

	"aboard/internal/markup"
)

// tagCases maps a body to its tags, written as they are typed.
var tagCases = map[string]string{
	"@ada":                              "ada",
	"@ADA and @Bob, then @ada":          "ada bob",
	"(@ada)":                            "ada",
	"**@ada**":                          "ada",
	"_@ada_":                            "ada",
	"__@ada__ ***@bob*** _**@cy**_":     "ada bob cy",
	"_ask @ada_":                        "ada",
	"~~@ada~~":                          "ada",
	"@ada, @bob. @cy! @di? @ed's":       "ada bob cy di ed",
	"@ada-- now":                        "ada",
	"@ada-x":                            "ada-x",
	"@ada/ @bob_":                       "ada bob",
	"@ada,@bob":                         "ada bob",
	"@adaさん、@bob":                       "ada bob",
	"\ufeff@ada\r\n@bob\r\n":            "ada bob",
	"# @ada\n> @bob\n- @cy\n1. @di":     "ada bob cy di",
	"- [ ] @ada":                        "ada",
	"|a|b|\n|-|-|\n|@ada|@bob|":         "ada bob",
	"|a|\n|-|\n|b|@ada|":                "ada",
	"[@ada](https://x.test)":            "ada",
	"[owner]: @ada":                     "ada",
	"<div>\n@ada\n</div> <!-- @bob -->": "ada bob",
	"an open ` tick @ada":               "ada",
	"`code`@ada":                        "ada",
	"```\n@ada\n```\n@bob":              "bob",
	"text\n    @ada":                    "ada",
	"@ada:Crows-Nest, @ada @ada:galley": "ada:crows-nest ada ada:galley",
	"@ada: hello":                       "ada",
	"@ada:src/main.go":                  "ada",
	"_@ada:galley_":                     "ada:galley",
	"麻烦@ada检查 レビュー@bobお願い 확인@cy님 ช่วย@di":     "ada bob cy di",
	"＠ada ＠Ｂｏｂ－２ 请＠cy:bell看":                  "ada bob-2 cy:bell",
	"Merged.@ada, wait...@bob. Thanks--@cy":   "ada bob cy",
	"@ada/@bob/@cy:bell/@di @ed/检查":           "ada bob cy:bell di ed",
	`Done.\n\n@ada review\r\n@bob\t@cy\n`:     "ada bob cy",
	"用户@ada.dev first.@ada.dev a-@ada.dev":    "",
	"./@ada ../@ada x/.@ada @types/node/@ada": "",
	"bob@ada.dev":                          "",
	"**bob**@ada.dev":                      "",
	"josé@ada jose\u0301@ada 7@ada":        "",
	"https://x.test/@ada":                  "",
	"https://x.test/?by=@ada":              "",
	"[x](https://x.test/?by=@ada)":         "",
	"@ada/pkg @ada_x @ada\\_x @ada_x_":     "",
	"x_@ada .@ada -@ada @@ada \\@ada":      "",
	"&#64;ada":                             "",
	"@ @- @-ada":                           "",
	"`@ada` ``a ` @ada`` `a\n@ada`":        "",
	"~~~go\n@ada\n~~~":                     "",
	"```\nnever closed @ada":               "",
	"    @ada":                             "",
	"> ```\n> @ada\n> ```":                 "",
	"- a\n\n  ```\n  @ada\n  ```":          "",
	"|a|\n|-|\n|`x \\| @ada`|":             "",
	strings.Repeat("> ", 100) + "@ada":     "ada",
	strings.Repeat("- ", 100) + "hi @ada!": "ada",
}

func formatTags(tags []markup.Tag) string {
	names := make([]string, len(tags))
	for i, tag := range tags {
		names[i] = strings.TrimSuffix(tag.Handle+":"+tag.Hand, ":")
	}
	return strings.Join(names, " ")
}

func TestTagsAreFoundInProseAndNowhereElse(t *testing.T) {
	for body, want := range tagCases {
		if got := formatTags(markup.Tags(body)); got != want {
			t.Errorf("Tags(%q) = %q, want %q", body, got, want)
		}
	}
}

func BenchmarkTags(b *testing.B) {
	prose := strings.Repeat("the migration is ready for review, see `db/028.sql`. ", 4)
	for name, body := range map[string]string{"untagged": prose, "tagged": "@ada " + prose} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				markup.Tags(body)
			}
		})
	}
}
