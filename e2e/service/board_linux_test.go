package service

import (
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aboard/e2e/binary"
)

// This systemctl runs the board's unit, whose quoting is close enough to a shell's, and keeps its output as a journal.
const systemctl = `#!/bin/sh
cd "$HOME"
stop() {
	[ -e pid ] || return 0
	kill "$(cat pid)"
	while [ -e pid ]; do sleep 0.05; done
}
case $2 in
is-active) [ -e pid ] && echo active || echo inactive ;;
disable) stop ;;
restart)
	stop
	command=$(sed -n 's/%%/%/g; s/\$\$/\\$/g; s/^ExecStart=//p' .config/systemd/user/aboard.service)
	env -i sh -c "set -a; . .local/state/aboard/services/aboard.env; $command & echo \$! >pid; wait; rm pid" \
		>>journal 2>&1 &
	until [ -s pid ]; do sleep 0.05; done ;;
esac
`

type machine struct {
	t             *testing.T
	home, address string
	env           []string
}

func newMachine(t *testing.T) *machine {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer free.Close()
	bin := t.TempDir()
	m := &machine{t: t, home: t.TempDir(), address: free.Addr().String()}
	m.env = []string{"HOME=" + m.home, "PATH=" + bin + ":/usr/bin:/bin"}
	for name, script := range map[string]string{"systemctl": systemctl, "loginctl": "#!/bin/sh\necho yes\n"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() { m.run(0, "service", "remove") })
	return m
}

// run runs aboard in the home, requires an exit status, and returns all that it printed.
func (m *machine) run(status int, args ...string) string {
	m.t.Helper()
	cmd := exec.Command(binary.Path(m.t), args...)
	cmd.Dir, cmd.Env = m.home, m.env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		m.t.Fatalf("aboard %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (m *machine) read(path string) string {
	m.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.home, path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		m.t.Fatal(err)
	}
	return string(content)
}

func expect(t *testing.T, text, pattern string, want bool) {
	t.Helper()
	if regexp.MustCompile(pattern).MatchString(text) != want {
		t.Errorf("%s should match: %v\n%s", pattern, want, text)
	}
}

const password = "k3Jx9qLm2v"

func TestAnInstalledBoardLetsItsOwnerInAndLogsNoSecret(t *testing.T) {
	m := newMachine(t)
	expect(t, m.run(1, "service", "status"), "No service", true)
	m.env = append(m.env, "ABOARD_HANDLE=grace", "ABOARD_QUIET_START=false")
	install := []string{
		"service", "install", "--listen", m.address, "--data", "my 100% $board", "--allow-host", "a.test,b.test",
		"--smtp", "smtp://ada:" + password + "@127.0.0.1:1?from=ada@example.test",
	}
	for _, says := range []string{"Installed", "Replaced"} {
		out := m.run(0, install...)
		expect(t, out, says, true)
		expect(t, m.run(0, "login", out), "signed in to http://"+m.address+" as @grace", true)
	}
	m.read("my 100% $board/aboard.db")
	expect(t, m.run(0, "service", "status"), "aboard is running", true)
	expect(t, m.read("journal"), "is ready at", true)
	expect(t, m.read("journal"), "abk_|#code=|"+password, false)

	process := "/proc/" + strings.TrimSpace(m.read("pid"))
	expect(t, m.read(process+"/cmdline"), "--allow-host=a.test,b.test", true)
	expect(t, m.read(process+"/cmdline")+m.read(".config/systemd/user/aboard.service"), password, false)
	expect(t, m.read(process+"/environ"), "ABOARD_SMTP=smtp://ada:"+password, true)

	expect(t, m.run(1, "service", "remove", "abord"), "there is aboard", true)
	expect(t, m.run(0, "service", "remove", "--dry-run"), "disable --now", true)
	m.run(0, "whoami")
	m.run(0, "service", "remove")
	m.run(1, "service", "status")
	m.read("my 100% $board/aboard.db")
}

func TestADryRunShowsNoSecretAndChangesNothing(t *testing.T) {
	m := newMachine(t)
	m.env = append(m.env, "ABOARD_DATABASE=postgres://ada:"+password+"@127.0.0.1:1/shop", "PGPASSWORD="+password)
	out := m.run(0, "service", "install", "--dry-run")
	expect(t, out, `(?s)ABOARD_DATABASE=.*PGPASSWORD=.*ExecStart=.*enable-linger`, true)
	expect(t, out, password, false)
	if written, _ := fs.Glob(os.DirFS(m.home), "*"); written != nil {
		t.Errorf("it wrote %v", written)
	}
}

func TestABoardThatCouldNotStartIsNotInstalled(t *testing.T) {
	m := newMachine(t)
	data := t.TempDir()
	other, err := binary.Serve(t.Context(), binary.Config{Program: binary.Path(t), Flags: []string{"--data", data}})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Stop(os.Kill)
	for says, flag := range map[string]string{
		"already serving": "--data=" + data,
		"free host:port":  "--listen=" + other.Addr,
		"fixed port":      "--listen=127.0.0.1:0",
		"--url takes":     "--url=board.example",
		"--smtp":          "--smtp=mail.example",
	} {
		expect(t, m.run(1, "service", "install", "--listen", m.address, flag), says, true)
	}
	expect(t, m.run(2, "service", "install", "--dry-run", "--env", "KEY="+password), password, false)
	expect(t, m.run(1, "service", "status"), "No service", true)
}
