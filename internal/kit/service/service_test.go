//go:build unix

package service

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"howett.net/plist"
)

const password = "pa$$ \"word\" `id` \\ <&> 100%\nsecond line"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string, mode fs.FileMode) string {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode() != mode {
		t.Errorf("%s has mode %o, want %o", path, info.Mode(), mode)
	}
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// awkward returns a home, and a service with every character that needs quoting.
func awkward(t *testing.T) (string, Service) {
	home := filepath.Join(t.TempDir(), "a b %h $HOME <&> [x]")
	program := filepath.Join(home, "aboard")
	must(t, os.Mkdir(home, 0o700))
	must(t, os.WriteFile(program, nil, 0o700))
	return home, Service{
		Name: BoardName, Dir: home,
		Command: []string{program, "two words", "100%h", "${HOME}", `"a" \ 'b'`, "<a>&amp;]]>", ";", "", "é\nx"},
		Env:     map[string]string{"PATH": home},
		Secrets: map[string]string{"ABOARD_SMTP": password},
	}
}

// fake puts shell scripts on PATH, and returns a function that gives the calls made since it was last called.
func fake(t *testing.T, scripts map[string]string) func() string {
	dir := t.TempDir()
	calls := filepath.Join(dir, "calls")
	for name, script := range scripts {
		text := "#!/bin/sh\ncd '" + dir + "'\necho " + name + " \"$*\" >>calls\n" + script + "\n"
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return func() string {
		made, _ := os.ReadFile(calls)
		must(t, os.WriteFile(calls, nil, 0o600))
		return string(made)
	}
}

func install(t *testing.T, m *Manager, s Service) {
	t.Helper()
	plan, err := m.Install(s)
	must(t, err)
	if shown := plan.String(); strings.Contains(shown, "second line") || !strings.Contains(shown, "ABOARD_SMTP") {
		t.Errorf("the plan should name the secret and hide it:\n%s", shown)
	}
	must(t, m.Apply(t.Context(), plan))
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// analyze has systemd load a unit, and returns its settings as systemd understood them. Any complaint fails the test.
func analyze(t *testing.T, args ...string) string {
	program, err := exec.LookPath("systemd-analyze")
	if err != nil {
		t.Skip("systemd-analyze is not on PATH; `.ci/run units` installs it and runs this test")
	}
	verify := func(level string) string {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"verify", "--man=no"}, args...)...)
		cmd.Env = []string{"HOME=" + t.TempDir(), "XDG_RUNTIME_DIR=" + t.TempDir(), "SYSTEMD_LOG_LEVEL=" + level}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return string(out)
	}
	if complaints := verify("warning"); strings.Contains(complaints, "aboard") {
		t.Error(complaints)
	}
	return verify("debug")
}

func TestRealSystemdReadsTheUnitAsItWasMeant(t *testing.T) {
	fake(t, map[string]string{"systemctl": "", "loginctl": ""})
	home, s := awkward(t)
	d := systemd{home, 1000}
	install(t, &Manager{d}, s)
	settings := analyze(t, "--user", d.definition(s.Name))
	// It prints words as a shell would quote them, and turns $$ into $ only as it starts the command.
	for _, want := range []string{
		`/a b %h \$HOME <&> [x]/aboard" "two words" 100%h "\$\${HOME}" "\"a\" \\ 'b'" "<a>&amp;]]>" ";" "" "é\nx"`,
		"WorkingDirectory: " + home + "\n",
		"EnvironmentFile: " + strings.Replace(d.envFile(s.Name), "[", `\[`, 1) + "\n",
	} {
		if !strings.Contains(settings, want) {
			t.Errorf("%s is not in:\n%s", want, settings)
		}
	}
}

func TestRealSystemdAcceptsTheSystemUnit(t *testing.T) {
	unit, err := os.ReadFile("../../../deploy/aboard.service")
	must(t, err)
	path := filepath.Join(t.TempDir(), "aboard.service")
	must(t, os.WriteFile(path, []byte(strings.Replace(string(unit), "/usr/local/bin/aboard", "/bin/sh", 1)), 0o644))
	if settings := analyze(t, path); !strings.Contains(settings, "/bin/sh serve --quiet-start") {
		t.Errorf("it would log the boarding key:\n%s", settings)
	}
}

func TestSystemdGetsAServiceThatStartsAtBootWithItsSecretsApart(t *testing.T) {
	calls := fake(t, map[string]string{"systemctl": "", "loginctl": ""})
	home, s := awkward(t)
	d := systemd{home, 1000}
	m := &Manager{d}
	for range 2 {
		install(t, m, s)
		same(t, "systemctl --user show --property=Version\nloginctl --no-ask-password enable-linger 1000\n"+
			"systemctl --user enable "+d.definition(s.Name)+"\nsystemctl --user daemon-reload\n"+
			"systemctl --user restart aboard.service\n", calls())
		if unit := read(t, d.definition(s.Name), 0o644); strings.Contains(unit, "second line") {
			t.Errorf("the unit has the secret:\n%s", unit)
		}
		// Within double quotes, systemd reads a value as a shell does.
		script := read(t, d.envFile(s.Name), 0o600) + `printf %s "$ABOARD_SMTP|$PATH"`
		values, err := exec.CommandContext(t.Context(), "sh", "-c", script).Output()
		must(t, err)
		same(t, password+"|"+home, string(values))
		must(t, os.Chmod(d.envFile(s.Name), 0o644))
	}
	must(t, os.WriteFile(d.definition("aboard-backup"), nil, 0o644))
	same(t, []string{BoardName}, m.Installed())

	must(t, m.Apply(t.Context(), m.Remove(s.Name)))
	if _, err := os.Stat(d.envFile(s.Name)); err == nil || m.Installed() != nil ||
		!strings.Contains(calls(), "disable --now aboard.service") {
		t.Error("something is left of the service")
	}
}

func TestWhereLingeringTakesRootTheServiceRunsAndItsStatusSaysSo(t *testing.T) {
	fake(t, map[string]string{"systemctl": "echo active", "loginctl": `[ "$1" = show-user ] && echo no`})
	home, s := awkward(t)
	m := &Manager{systemd{home, 1000}}
	install(t, m, s)
	status := m.Status(t.Context(), s.Name)
	if !status.Running || !strings.Contains(status.Warning, "sudo loginctl enable-linger 1000") {
		t.Errorf("the status is %+v", status)
	}
}

func TestNothingIsWrittenWhereSystemdCannotBeReached(t *testing.T) {
	fake(t, map[string]string{"systemctl": "echo Failed to connect to bus >&2; exit 1", "loginctl": ""})
	home, s := awkward(t)
	m := &Manager{systemd{home, 1000}}
	plan, err := m.Install(s)
	must(t, err)
	if err := m.Apply(t.Context(), plan); err == nil || !strings.Contains(err.Error(), "connect to bus") {
		t.Errorf("got %v", err)
	}
	same(t, []string(nil), m.Installed())
}

// This launchctl is still stopping a service at the first look after a bootout, and loads none twice.
const launchctl = `case "$1 $2" in
"print gui/501") ;;
print*) [ -e loaded ] || exit 113; printf '\tstate = running\n\t\tstate = active\n'; rm stopping && rm loaded; true ;;
bootout*) [ -e loaded ] && touch stopping ;;
bootstrap*) [ ! -e loaded ] && touch loaded ;;
esac`

func TestLaunchdGetsAPrivatePlistThatAParserReadsAsItWasMeant(t *testing.T) {
	fake(t, map[string]string{"launchctl": launchctl})
	home, s := awkward(t)
	m := &Manager{launchd{home, 501}}
	install(t, m, s)
	install(t, m, s)

	var got map[string]any
	_, err := plist.Unmarshal([]byte(read(t, home+"/Library/LaunchAgents/local.aboard.plist", 0o600)), &got)
	must(t, err)
	var arguments []any
	for _, argument := range s.Command {
		arguments = append(arguments, argument)
	}
	log := home + "/Library/Logs/aboard/aboard.log"
	same(t, map[string]any{
		"Label": "local.aboard", "ProgramArguments": arguments, "WorkingDirectory": home,
		"EnvironmentVariables": map[string]any{"PATH": home, "ABOARD_SMTP": password},
		"StandardOutPath":      log, "StandardErrorPath": log,
		"RunAtLoad": true, "KeepAlive": map[string]any{"SuccessfulExit": false},
	}, got)
	same(t, "running", m.Status(t.Context(), s.Name).State)
	same(t, []string{BoardName}, m.Installed())

	must(t, m.Apply(t.Context(), m.Remove(s.Name)))
	same(t, "not running (not loaded)", m.Status(t.Context(), s.Name).State)
	same(t, []string(nil), m.Installed())
}

func TestWhatWouldLeakOrBreakAUnitIsRefused(t *testing.T) {
	for says, spoil := range map[string]func(*Service){
		"process list":      func(s *Service) { s.Command[1] = "postgres://ada:k3Jx9qLm2v@db.internal/shop" },
		"control character": func(s *Service) { s.Secrets["KEY"] = "a\x1b" },
		"cannot run in":     func(s *Service) { s.Dir += "\nUser=root" },
		"not the name":      func(s *Service) { s.Secrets["A B"] = "" },
		"a quote":           func(s *Service) { s.Command[0] = "/home/o'neil/aboard" },
	} {
		home, s := awkward(t)
		spoil(&s)
		if _, err := (&Manager{systemd{home, 1000}}).Install(s); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("want an error that says %s, got %v", says, err)
		}
	}
}
