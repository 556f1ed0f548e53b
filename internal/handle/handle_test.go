package handle_test

import (
	"slices"
	"strings"
	"testing"

	"aboard/internal/fault"
	"aboard/internal/handle"
)

const id = "0b8f6d1e-3c2a-4f5b-9a7d-1e2f3a4b5c6d"

var longest = strings.Repeat("a", handle.MaxLength)

func TestInputIsFoldedAsPeopleTypeIt(t *testing.T) {
	for input, want := range map[string]string{
		"ada": "ada", " @Ada\r\n": "ada", "\ufeffCODEX-2\u00a0": "codex-2",
		"42": "42", longest: longest, "leader": "leader",
	} {
		if got, err := handle.Actor(input); got != want || err != nil {
			t.Errorf("Actor(%q) = %q, %v; want %q", input, got, err, want)
		}
	}
	for input, want := range map[string]string{" #Deploys ": "deploys", "everyone": "everyone"} {
		if got, err := handle.Channel(input); got != want || err != nil {
			t.Errorf("Channel(%q) = %q, %v; want %q", input, got, err, want)
		}
	}
}

func TestARefusalSuggestsANameThatWouldDo(t *testing.T) {
	check := func(parse func(string) (string, error), suggestions map[string]string) {
		for input, want := range suggestions {
			_, err := parse(input)
			if !fault.Is(err, fault.Invalid) || fault.From(err).Suggestion != want ||
				!strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want the suggestion %q", input, err, want)
			}
		}
	}
	check(handle.Channel, map[string]string{
		"My Channel_1": "my-channel-1", "@ada": "ada", "a--b": "a-b", "-ab-": "ab",
		"x": "x-1", "Café Ünï": "cafe-uni",
		"": "my-channel", "日本語": "my-channel", id: id + "-1",
		longest + "a": longest, longest[1:] + "-b": longest[1:],
	})
	check(handle.Actor, map[string]string{"#ada": "ada", "@@ada": "ada", "Agent Lead": "agent-lead-2", "": "my-agent"})
	for name := range strings.FieldsSeq("everyone all here channel todos todas todes lead agent-lead") {
		check(handle.Actor, map[string]string{"@" + strings.ToUpper(name): name + "-2"})
	}
}

func FuzzEveryInputEndsInAValidName(f *testing.F) {
	for _, seed := range []string{"ada", "All!", "", "İ", "x", id, longest + "-b", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, parse := range []func(string) (string, error){handle.Actor, handle.Channel} {
			name, err := parse(input)
			if err != nil {
				name = fault.From(err).Suggestion
			}
			if again, err := parse(name); err != nil || again != name {
				t.Errorf("%q led to %q, which gives %q, %v", input, name, again, err)
			}
		}
	})
}

func TestNearNames(t *testing.T) {
	for _, c := range []struct {
		a, b        string
		near, alike bool
	}{
		{"deploys", "deploy", true, true},
		{"deploys", "de-ploys", true, true},
		{"bug", "bugs", true, true},
		{"hot-fix-log", "hot-fixes-log", true, true},
		{"deploys", "deplyos", true, false},
		{"deploys", "deplays", true, false},
		{"deploys", "eploys", true, false},
		{"build", "buld", true, false},
		{"build", "bu1ld", true, false},
		{"deploys", "dpelyos", false, false},
		{"deploy", "deployed", false, false},
		{"test", "text", false, false},
		{"featury-app", "featury-api", false, false},
		{"sprint12", "sprint13", false, false},
		{"sprint12", "sprint21", false, false},
		{"sprint", "sprint2", false, false},
		{"issue-10001", "issue-10002", false, false},
		{"bug-fix", "bugs-fixes", false, false},
		{"shop", "shop-api", false, false},
	} {
		for _, pair := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			near := handle.Near(pair[0], pair[1])
			alike := handle.Alike(pair[0], pair[1])
			if near != c.near || alike != c.alike {
				t.Errorf("%v: near %v, alike %v", pair, near, alike)
			}
		}
	}
	got := handle.Nearby("deploy", []string{"deploys", "general", "deploy", "de-ploy", "deploys"})
	if !slices.Equal(got, []string{"de-ploy", "deploys"}) {
		t.Errorf("Nearby = %v", got)
	}
}

func FuzzNearIsSymmetric(f *testing.F) {
	f.Add("deploys", "deplyos")
	f.Add("a-", "a-bcdef")
	f.Fuzz(func(t *testing.T, a, b string) {
		if handle.Near(a, b) != handle.Near(b, a) {
			t.Errorf("Near(%q, %q) depends on the order", a, b)
		}
	})
}

func TestAHandleNamesItsProject(t *testing.T) {
	for name, want := range map[string]string{
		"claude-shop": "shop", "claude-code-shop-api": "shop-api", "claude-codec": "codec", "kiro-shop": "shop",
		"claude": "", "claude-code": "", "ample-shop": "", "my-agent": "", "zed-x": "",
	} {
		if got := handle.Project(name, []string{" Kiro", ""}); got != want {
			t.Errorf("Project(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestFreeNumbersATakenNameWithinTheLimit(t *testing.T) {
	taken := func(name string) bool { return slices.Contains([]string{"ada", "ada-2", longest}, name) }
	for name, want := range map[string]string{"bob": "bob", "ada": "ada-3", longest: longest[2:] + "-2"} {
		if got := handle.Free(name, taken); got != want {
			t.Errorf("Free(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestHandsGetDistinctNamesThatCanBeTagged(t *testing.T) {
	taken := map[string]bool{}
	isTaken := func(name string) bool { return taken[name] }
	a := handle.Hand("one", isTaken)
	b := handle.Hand("two", isTaken)
	if a == b || a != handle.Hand("one", isTaken) {
		t.Errorf("a name should follow from its seed: %q, %q", a, b)
	}
	for range 500 {
		name := handle.Hand("one", isTaken)
		if taken[name] || !handle.Valid(name) {
			t.Fatalf("hand %d is named %q", len(taken), name)
		}
		taken[name] = true
	}
}
