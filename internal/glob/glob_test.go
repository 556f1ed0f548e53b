package glob_test

import (
	"regexp"
	"strings"
	"testing"

	"aboard/internal/fault"
	"aboard/internal/glob"
)

func TestCleanGivesOneSpelling(t *testing.T) {
	for pattern, want := range map[string]string{
		" ./src//Auth/ \r\n": "src/Auth/",
		`src\auth\*.go`:      "src/auth/*.go",
		"src/old/../new.go":  "src/new.go",
		"src/.":              "src/",
		".":                  "**",
		"./":                 "**",
		"app/[id]/{x}.tsx":   "app/[id]/{x}.tsx",
		"cafe\u0301/":        "café/",
		"./ my dir /":        "my dir /",
		"..rc":               "..rc",
	} {
		if got, err := glob.Clean(pattern); got != want || err != nil {
			t.Errorf("Clean(%q) = %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestCleanRefusesWhatWouldHoldNothing(t *testing.T) {
	for pattern, cause := range map[string]string{
		" ": "needs a path", "/home/ada/shop/a.go": "relative", `C:\shop`: "relative",
		"~/shop": "relative", "..": "relative",
		"a/../../b": "relative", "**/../a": "wildcards", "*.{ts,tsx}": "{a,b}", "a\nb": "one line",
	} {
		if _, err := glob.Clean(pattern); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("Clean(%q): %v, want a refusal that says %q", pattern, err, cause)
		}
	}
}

func TestOverlap(t *testing.T) {
	for want, pairs := range map[bool][]string{
		true: {
			"a.go a.go", "src/ src/auth/token.go", "src/ src/auth/", "src/** **/*.go",
			"src/*.go src/a*", "**/a.go a.go",
			"a/**/z a/z", "**.go a/b/c.go", "?.go é.go", "*a* *b*",
			"**/a/** **/b/**", "** a", "app/[id]/ app/*/page.tsx",
		},
		false: {
			"a.go A.go", "src/ srcs/a", "src src/a", "src/ src", "src/*.go src/auth/", "src/* src/a/b", "*.go *.ts",
			"**/*.go **/*.ts", "a/** b/**", "? ??", "a*a a", "**/a/**/b/** b/a/c", "app/[id] app/i",
		},
	} {
		for _, pair := range pairs {
			if a, b, _ := strings.Cut(pair, " "); glob.Overlap(a, b) != want || glob.Overlap(b, a) != want {
				t.Errorf("Overlap(%q, %q) should be %v both ways", a, b, want)
			}
		}
	}
}

func TestAFilesOwnStarsAreNoWildcards(t *testing.T) {
	if glob.Covers("a.go", "*.go") || glob.Covers("a", "?") || !glob.Covers("?.go", "./*.go") {
		t.Error("a file's name was read as a pattern")
	}
}

// asRegexp is a second, independent reading of a pattern.
func asRegexp(pattern string) *regexp.Regexp {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if strings.HasSuffix(pattern, "**") {
		pattern += "/*"
	}
	wildcards := strings.NewReplacer("**/", "([^/]+/)*", "*", "[^/]*", "?", "[^/]")
	return regexp.MustCompile("^" + wildcards.Replace(pattern) + "$")
}

// joined lists every path of up to depth of the names.
func joined(names []string, depth int) []string {
	paths := append([]string{}, names...)
	if depth > 1 {
		for _, rest := range joined(names, depth-1) {
			for _, name := range names {
				paths = append(paths, name+"/"+rest)
			}
		}
	}
	return paths
}

func TestOverlapAgreesWithTryingEveryPath(t *testing.T) {
	for _, world := range []struct{ patterns, paths []string }{
		{joined([]string{"a", "b", "*", "**"}, 3), joined([]string{"a", "b"}, 6)},
		{spellings("ab?*", 4), spellings("ab", 7)},
	} {
		matches := make([][]bool, len(world.patterns))
		for i, pattern := range world.patterns {
			oracle := asRegexp(pattern)
			for _, path := range world.paths {
				match := oracle.MatchString(path)
				matches[i] = append(matches[i], match)
				if glob.Covers(pattern, path) != match {
					t.Fatalf("Covers(%q, %q) should be %v", pattern, path, match)
				}
			}
		}
		for i, a := range world.patterns {
			for j, b := range world.patterns {
				shared := false
				for k := range world.paths {
					shared = shared || matches[i][k] && matches[j][k]
				}
				if glob.Overlap(a, b) != shared {
					t.Fatalf("Overlap(%q, %q) should be %v", a, b, shared)
				}
			}
		}
	}
}

// spellings lists every name of up to length of the characters, less those with **.
func spellings(characters string, length int) (names []string) {
	for _, path := range joined(strings.Split(characters, ""), length) {
		if name := strings.ReplaceAll(path, "/", ""); !strings.Contains(name, "**") {
			names = append(names, name)
		}
	}
	return names
}

// A matcher that backtracks would not finish these.
var heavy = [][2]string{
	{strings.Repeat("*a", 98) + "*b*", strings.Repeat("a", 200)},
	{strings.Repeat("**/a/", 39) + "b/**", strings.Repeat("a/", 99) + "a"},
	{"*" + strings.Repeat("a", 99) + "b*", strings.Repeat("?a", 49) + strings.Repeat("a", 100)},
}

func TestHeavyPatternsAreDecided(t *testing.T) {
	for _, pair := range heavy {
		if glob.Overlap(pair[0], pair[1]) {
			t.Errorf("%q should not overlap", pair)
		}
	}
}

func BenchmarkOverlapHeavy(b *testing.B) {
	for b.Loop() {
		for _, pair := range heavy {
			glob.Overlap(pair[0], pair[1])
		}
	}
}

func FuzzPatternsThatShareAPathOverlap(f *testing.F) {
	f.Add("src/", "**/*.go", "src/a.go")
	f.Add("./ a/.", `**a\?`, " a/b")
	f.Fuzz(func(t *testing.T, a, b, path string) {
		a, errA := glob.Clean(a)
		b, errB := glob.Clean(b)
		if errA != nil || errB != nil {
			return
		}
		if again, err := glob.Clean(a); again != a || err != nil {
			t.Errorf("cleaning %q again gives %q, %v", a, again, err)
		}
		overlap := glob.Overlap(a, b)
		shared := glob.Covers(a, path) && glob.Covers(b, path)
		if !glob.Overlap(a, a) || overlap != glob.Overlap(b, a) || !overlap && shared {
			t.Errorf("Overlap(%q, %q) = %v, with the path %q", a, b, overlap, path)
		}
	})
}
