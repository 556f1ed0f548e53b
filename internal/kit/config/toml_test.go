package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var servers = Table{"servers", "aboard"}

func TestATableIsAppendedAndComesOutAgain(t *testing.T) {
	const added = "[servers.aboard]\ncommand = 'aboard'\n"
	for before, after := range map[string]string{
		"":                          added,
		"model = \"o\" # mine\n":    "model = \"o\" # mine\n\n" + added,
		"[servers]\n[servers.b]\n":  "[servers]\n[servers.b]\n\n" + added,
		"\ufeff# mine\r\na = 1\r\n": "\ufeff# mine\r\na = 1\r\n\r\n[servers.aboard]\r\ncommand = 'aboard'\r\n",
	} {
		got, err := servers.Put(before, map[string]any{"command": "aboard"})
		if diff := cmp.Diff(after, got); err != nil || diff != "" {
			t.Errorf("add to %q: %v %s", before, err, diff)
		}
		got, err = servers.Put(after, nil)
		if err != nil || got != before {
			t.Errorf("remove from %q: %q, %v", after, got, err)
		}
	}
}

func TestRemovingATableKeepsItsNeighboursAndTheirComments(t *testing.T) {
	const text = "a = 1\n\n[servers.\"aboard\"]\nargs = [\n  'mcp',\n]\n[servers.aboard.env]\nX = 'y'\n\n" +
		"# about the next\n[servers.aboard2]\nb = 2\n"
	got, err := servers.Put(text, nil)
	if want := "a = 1\n\n# about the next\n[servers.aboard2]\nb = 2\n"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTOMLThatCannotBeEditedSafelyIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\nb = \n":                                "line 2",
		"servers = { b = { command = 'x' } }\n":        "cannot be edited safely",
		"servers.aboard.command = 'x'\n":               "cannot be edited safely",
		"s = '''\n[servers.aboard]\nx\n[other]\n'''\n": "cannot be edited safely",
	} {
		_, err := servers.Put(text, map[string]any{"command": "aboard"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
