package markup

import (
	"slices"
	"strings"
	"sync"
)

// language describes just enough of a syntax to highlight a snippet.
type language struct {
	names         []string // as written after a fence
	keywords      []string
	anyCase       bool     // whether keywords ignore case
	comment       string   // opens a comment that runs to the end of the line
	blockComments bool     // /* … */
	quotes        string   // each opens a string on one line
	longQuotes    []string // each opens a string over any number of lines
	wordMarks     string   // punctuation that does not end a word
	assign        []string // each follows a key, in a data format
}

func languageNamed(name string) (language, bool) {
	for _, lang := range languages() {
		if slices.Contains(lang.names, name) {
			return lang, true
		}
	}
	return language{}, false
}

var languages = sync.OnceValue(func() []language {
	words := strings.Fields
	const flow = "if else for while do switch case default break continue return true false "
	braced := func(names, quotes, longQuotes, keywords string) language {
		return language{
			names: words(names), keywords: words(keywords),
			comment: "//", blockComments: true, quotes: quotes, longQuotes: words(longQuotes),
		}
	}
	return []language{
		braced("go golang", `"'`, "`", `if else for switch case default break continue return true false nil chan
			const defer fallthrough func go goto import interface map package range select struct type var`),
		braced("js jsx mjs javascript ts tsx typescript", `"'`, "`", flow+`null undefined as async await catch class
			const delete enum export extends finally from function implements import in instanceof interface let new
			of private readonly static super this throw try type typeof var void yield`),
		braced("rs rust", `"`, "", `if else for while loop match break continue return true false as async await
			const crate dyn enum fn impl in let mod move mut pub ref self Self static struct super trait type unsafe
			use where`),
		braced("c h cpp c++ cc hpp objc", `"'`, "", flow+`NULL nullptr auto bool catch char class const constexpr define
			delete double enum extern float goto include inline int long namespace new private public sizeof
			static struct template this throw try typedef typename union unsigned using virtual void`),
		braced("java kt kotlin cs csharp scala swift dart php", `"'`, `"""`, flow+`null nil abstract async await
			catch class const enum extends extension final finally foreach fun func function guard implements import
			in interface let namespace new override package private protected public static struct this throw throws
			try using val var void when`),
		{
			names: words("py python"), comment: "#", quotes: `"'`, longQuotes: words(`""" '''`),
			keywords: words(`and as assert async await break class continue def del elif else except False finally
				for from global if import in is lambda None nonlocal not or pass raise return True try while with
				yield`),
		},
		{
			names: words("rb ruby ex elixir"), comment: "#", quotes: `"'`,
			keywords: words(`begin case class def defmodule defp do else elsif end ensure false fn if module nil
				raise require rescue return self true unless when while yield`),
		},
		{
			names: words("sh bash zsh shell console"), comment: "#", quotes: `"'`, wordMarks: "-./",
			keywords: words("case do done elif else esac export fi for function if in local return then until while"),
		},
		{
			names: words("dockerfile docker"), comment: "#", quotes: `"'`,
			keywords: words("ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN USER VOLUME WORKDIR"),
		},
		{
			names:   words("sql postgres postgresql sqlite mysql"),
			comment: "--", blockComments: true, quotes: "'", anyCase: true,
			keywords: words(`add alter and as begin by case column commit conflict create default delete desc
				distinct drop else end exists foreign from group having if in index inner insert into is join key
				left like limit not null on or order primary references returning select set table then union unique
				update values when where with`),
		},
		{
			names: words("json jsonc jsonl"), comment: "//", quotes: `"`, assign: []string{":"},
			keywords: words("true false null"),
		},
		{
			names: words("yaml yml"), comment: "#", quotes: `"'`, wordMarks: "-./", assign: []string{": ", ":\n"},
			keywords: words("true false null"),
		},
		{
			names: words("toml ini hcl tf"), comment: "#", quotes: `"'`, wordMarks: "-.", assign: []string{" =", "="},
			keywords: words("true false"),
		},
		{names: words("css scss"), blockComments: true, quotes: `"'`, wordMarks: "-", assign: []string{": "}},
	}
})
