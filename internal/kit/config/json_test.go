package config

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func parsed(t interface{ Fatalf(string, ...any) }, text string) *JSON {
	file, err := ParseJSON(text)
	if err != nil {
		t.Fatalf("parse %q: %v", text, err)
	}
	return file
}

func TestAnEntryIsAddedInTheFilesOwnStyleAndComesOutAgain(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"two spaces": {
			"{\n  \"a\": 1\n}\n",
			"{\n  \"a\": 1,\n  \"s\": {\n    \"x\": true\n  }\n}\n"},
		"tabs, CRLF and a BOM": {
			"\ufeff{\r\n\t\"a\": 1\r\n}\r\n",
			"\ufeff{\r\n\t\"a\": 1,\r\n\t\"s\": {\r\n\t\t\"x\": true\r\n\t}\r\n}\r\n"},
		"a comment on the last line": {
			"{\n  \"s\": {\n    \"mine\": 1 // keep\n  }\n}",
			"{\n  \"s\": {\n    \"mine\": 1, // keep\n    \"x\": true\n  }\n}"},
		"trailing commas": {
			"{\n  \"s\": {\n    \"mine\": 1,\n  },\n}\n",
			"{\n  \"s\": {\n    \"mine\": 1,\n    \"x\": true,\n  },\n}\n"},
		"only a comment inside": {
			"{\n  \"s\": {\n    // none yet\n  }\n} // end",
			"{\n  \"s\": {\n    // none yet\n    \"x\": true\n  }\n} // end"},
		"a repeated key": {
			"{\n  \"s\": 1,\n  \"s\": {\n    \"n\": 12345678901234567890\n  }\n}\n",
			"{\n  \"s\": 1,\n  \"s\": {\n    \"n\": 12345678901234567890,\n    \"x\": true\n  }\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			file := parsed(t, c.before)
			if err := file.Root().Key("s").Key("x").Set(true); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.after, file.String()); diff != "" {
				t.Errorf("added: %s", diff)
			}
			file = parsed(t, file.String())
			file.Root().Key("s").Key("x").Delete()
			if diff := cmp.Diff(c.before, file.String()); diff != "" {
				t.Errorf("removed: %s", diff)
			}
		})
	}
}

func TestWhatIsNotAnObjectIsRefused(t *testing.T) {
	for _, text := range []string{"[]", `{"a":`, "{} {}", "\xff\xfe{\x00}\x00", "<<<<<<< HEAD\n{}"} {
		if _, err := ParseJSON(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
	err := parsed(t, `{"s": []}`).Root().Key("s").Key("x").Set(1)
	if err == nil || err.Error() != `"s" must be an object` {
		t.Errorf("got %v", err)
	}
}

func TestNoEditLosesACommentOrAnotherValue(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		var notes []string
		gap := func() string {
			forms := []string{"", " ", "\n  ", "\r\n", " // %s\n", "/* %s */", "\n// %s\n  "}
			form := rapid.SampledFrom(forms).Draw(t, "gap")
			if !strings.Contains(form, "%s") {
				return form
			}
			notes = append(notes, fmt.Sprintf("note-%d.", len(notes)))
			return fmt.Sprintf(form, notes[len(notes)-1])
		}
		want := map[string]any{"new": "value"}
		var members []string
		count := rapid.IntRange(1, 4).Draw(t, "members")
		dropped := rapid.IntRange(0, count-1).Draw(t, "dropped")
		for i := range count {
			members = append(members, fmt.Sprintf(`%s"k%d": %[2]d%s`, gap(), i, gap()))
			if i != dropped {
				want[fmt.Sprint("k", i)] = float64(i)
			}
		}
		comma := rapid.SampledFrom([]string{"", ","}).Draw(t, "comma")
		file := parsed(t, "{"+strings.Join(members, ",")+comma+gap()+"}")
		steps := []func(){
			func() { file.Root().Key(fmt.Sprint("k", dropped)).Delete() },
			func() { _ = file.Root().Key("new").Set("value") },
		}
		for _, step := range rapid.Permutation(steps).Draw(t, "order") {
			step()
			file = parsed(t, file.String())
		}
		if diff := cmp.Diff(want, file.Root().Get()); diff != "" {
			t.Fatalf("%s\n%s", file, diff)
		}
		for _, note := range notes {
			if !strings.Contains(file.String(), note) {
				t.Fatalf("%s is gone from\n%s", note, file)
			}
		}
	})
}
