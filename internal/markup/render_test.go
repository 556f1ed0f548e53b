package markup_test

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"aboard/internal/markup"
)

func anyone(markup.Tag) bool { return true }

const linkAttributes = ` rel="nofollow noopener noreferrer" target="_blank">`

// renderCases maps a body to what its HTML must contain.
var renderCases = map[string]string{
	"hi @Ada!": `hi <span class="tag" data-handle="ada">@Ada</span>!`,
	"@ada:galley\nnext": `<span class="tag" data-handle="ada" ` +
		`data-hand="galley">@ada:galley</span><br>` + "\nnext",
	"hi @nobody":                   "<p>hi @nobody</p>",
	"`@ada`":                       "<code>@ada</code>",
	"<script>alert(1)</script>":    "&lt;script&gt;alert(1)&lt;/script&gt;",
	"a Vec<String> <!-- kept -->":  "a Vec&lt;String&gt; &lt;!-- kept --&gt;",
	"[todo]: fix":                  "[todo]: fix",
	"[a](https://x.test/?a=1&b=2)": `<a href="https://x.test/?a=1&amp;b=2"` + linkAttributes + "a</a>",
	"see https://x.test/a.":        `<a href="https://x.test/a"` + linkAttributes + "https://x.test/a</a>.",
	"bob@x.test":                   `<a href="mailto:bob@x.test"`,
	"[a](javascript:alert(1))":     "<p>a (javascript:alert(1))</p>",
	"[a](&#106;avascript:x)":       "<p>a (",
	"[a](data:text/html,x)":        "<p>a (data:text/html,x)</p>",
	"[a](//x.test)":                "<p>a (//x.test)</p>",
	"[main](cmd/main.go#L3)":       "<p>main (cmd/main.go#L3)</p>",
	"<vbscript:x>":                 "<p>&lt;vbscript:x&gt;</p>",
	`[a](https://x.test/"on=x)`:    `href="https://x.test/%22on=x"`,
	"![plot](https://x.test/p)":    `<a href="https://x.test/p"` + linkAttributes + "plot</a>",
	"![](https://x.test/p)":        linkAttributes + "image</a>",
	"|a|\n|-:|\n|b|":               `<td align="right">b</td>`,
	"|a|b|\n|-|-|\n|c|":            "<td>c</td>",
	"|a|\n|-|\n|b|kept|":           "|b|kept|",
	"- [x] done":                   `aria-label="Done" checked`,
	"~~gone~~":                     "<del>gone</del>",
	"\ufeff# Title":                "<h1>Title</h1>",
	"```\n<b>if</b>\n```":          "<code>&lt;b&gt;if&lt;/b&gt;\n</code>",
	"```\"><b>\nx\n```":            `<pre class="chroma" tabindex="0"><code>x`,
	"    indented":                 `<pre class="chroma" tabindex="0"><code>indented`,

	"```Go\nif iffy // é <\n```": `<span class="k">if</span> iffy <span class="c">// é &lt;</span>`,
	"```js\n'a\\'//' /*\n*/1.5\n```": `<span class="s">&#39;a\&#39;//&#39;</span> <span class="c">/*` + "\n" +
		`*/</span><span class="m">1.5</span>`,
	"```sh\nx a#b --if # c\n```": `x a#b --if <span class="c"># c</span>`,
	"```py\n'''a\nif'''\n```":    `<span class="s">&#39;&#39;&#39;a` + "\nif",
	"```sql\nSelect it's\n```":   `<span class="k">Select</span> it&#39;s`,
	"```json\n{\"a\":null}\n```": `<span class="nt">&#34;a&#34;</span>:<span class="k">null</span>`,
	"```yaml\nrun-as:\n```":      `<span class="nt">run-as</span>`,
	"```diff\n-a\n+b\n c\n```":   `<span class="gd">-a` + "\n" + `</span><span class="gi">+b` + "\n</span> c",
}

func TestRenderShowsEveryWordAndRunsNothing(t *testing.T) {
	for body, want := range renderCases {
		got := string(markup.Render(body, func(tag markup.Tag) bool { return tag.Handle == "ada" }))
		if !strings.Contains(got, want) {
			t.Errorf("Render(%q) = %q, want it to hold %q", body, got, want)
		}
	}
}

func TestRenderWithoutACrewMarksNoTags(t *testing.T) {
	if got := markup.Render("@ada", nil); got != "<p>@ada</p>\n" {
		t.Errorf("got %q", got)
	}
}

// heavy holds bodies at the size limit that are built to make a parser work hard.
var heavy = func() map[string]string {
	fill := func(s string) string { return strings.Repeat(s, 3990/len(s)) + " @ada" }
	return map[string]string{
		"quotes":     fill(">"),
		"lists":      fill("- "),
		"lazy lines": strings.Repeat("> - ", 500) + strings.Repeat("a\n", 990) + "@ada",
		"brackets":   fill("["),
		"links":      fill("[a]("),
		"images":     strings.Repeat("![", 600) + strings.Repeat("](a)", 600) + " @ada",
		"emphasis":   fill("*a_ "),
		"nested":     strings.Repeat("*", 1990) + "@ada" + strings.Repeat("*", 1990),
		"ticks":      fill("`a``b"),
		"angles":     fill("<a"),
		"addresses":  fill("a@_"),
		"tags":       fill("@a "),
		"table": strings.Repeat("|a", 500) + "\n" + strings.Repeat("|-", 500) +
			strings.Repeat("\nb", 990) + " @ada",
		"escapes": "```js\n" + strings.Repeat(`\"`, 1980) + "\n```\n@ada",
	}
}()

func TestHeavyBodiesKeepTheirTagAndStaySmall(t *testing.T) {
	for name, body := range heavy {
		if !slices.Contains(markup.Tags(body), markup.Tag{Handle: "ada"}) {
			t.Errorf("%s: the tag is lost", name)
		}
		if size := len(markup.Render(body, anyone)); size > 20*len(body) {
			t.Errorf("%s: %d bytes became %d", name, len(body), size)
		}
	}
}

func BenchmarkRenderHeavy(b *testing.B) {
	for name, body := range heavy {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				markup.Render(body, anyone)
			}
		})
	}
}

var (
	elements = strings.Fields(`body p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li
		pre code em strong del a span input table thead tbody tr th td`)
	attributes = strings.Fields(`class data-handle data-hand href rel target tabindex
		align start type aria-label checked disabled`)
	externalURL = regexp.MustCompile(`^(?i:https?|mailto):`)
)

// renderedTags checks that html holds only harmless markup, and lists its tags.
func renderedTags(t *testing.T, html string) []markup.Tag {
	t.Helper()
	// XML has no way to write these characters.
	html = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, html)
	decoder := xml.NewDecoder(strings.NewReader("<body>" + html + "</body>"))
	decoder.Strict = false
	decoder.AutoClose = xml.HTMLAutoClose
	var tags []markup.Tag
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return tags
		} else if err != nil {
			t.Fatalf("%v in %q", err, html)
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		values := map[string]string{}
		for _, attribute := range element.Attr {
			values[attribute.Name.Local] = attribute.Value
			if !slices.Contains(attributes, attribute.Name.Local) {
				t.Fatalf("attribute %s in %q", attribute.Name.Local, html)
			}
		}
		name := element.Name.Local
		if !slices.Contains(elements, name) || name == "a" && !externalURL.MatchString(values["href"]) {
			t.Fatalf("element %v in %q", element, html)
		}
		tag := markup.Tag{Handle: values["data-handle"], Hand: values["data-hand"]}
		if tag.Handle != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
}

func FuzzRenderedTagsAreExactlyTheTags(f *testing.F) {
	for _, cases := range []map[string]string{tagCases, renderCases} {
		for body := range cases {
			f.Add(body)
		}
	}
	f.Fuzz(func(t *testing.T, body string) {
		if !utf8.ValidString(body) {
			t.Skip()
		}
		tags := markup.Tags(body)
		if shown := renderedTags(t, string(markup.Render(body, anyone))); !slices.Equal(shown, tags) {
			t.Errorf("shown %v, addressed %v", shown, tags)
		}
		for _, tag := range tags {
			if !strings.Contains(strings.ToLower(width.Fold.String(body)), "@"+formatTags([]markup.Tag{tag})) {
				t.Errorf("%v is not in the body", tag)
			}
		}
	})
}
