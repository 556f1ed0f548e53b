package adapter

import (
	"strings"
	"testing"
)

func TestAWindowsPathWithASpaceIsWrittenForTheClientsShell(t *testing.T) {
	const quoted = `\"C:/Program Files/aboard.exe\" hook `
	for client, want := range map[string]string{
		"copilot": `"& ` + quoted,
		"gemini":  `"& ` + quoted,
		"claude":  `"` + quoted,
	} {
		o := Options{Client: client, Program: `C:\Program Files\aboard.exe`, Windows: true}
		installed := editHooks(t, o, "")
		o.Remove = true
		if left := editHooks(t, o, installed); !strings.Contains(installed, want) || left != "" {
			t.Errorf("%s: installed %s, and left %s", client, installed, left)
		}
	}
}

func TestCursorsFollowUpsHaveNoLimitOfItsOwn(t *testing.T) {
	earlier := `{"version": 1, "hooks": {"stop": [{"command": "aboard hook cursor stop"}]}}`
	got := editHooks(t, Options{Client: "cursor", Program: "aboard"}, earlier)
	if !strings.Contains(got, `"loop_limit": null`) || strings.Count(got, "cursor stop") != 1 {
		t.Error(got)
	}
}

func editHooks(t *testing.T, o Options, text string) string {
	t.Helper()
	for _, file := range Find(o.Client).Files(o) {
		if file.Content == ContentHooks {
			edited, err := file.Edit(text)
			if err != nil {
				t.Fatal(err)
			}
			return edited
		}
	}
	return ""
}
