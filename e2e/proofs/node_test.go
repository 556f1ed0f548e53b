//go:build unix

package proofs

import (
	"context"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"aboard/e2e/binary"
	"aboard/internal/db/dbtest"
)

// store is where a board is kept: a directory, or else a PostgreSQL URL.
type store struct{ dir, url string }

func newStore(t *testing.T) store {
	return store{dir: t.TempDir() + "/data", url: dbtest.URL(t)}
}

func (s store) flags() []string {
	if s.url != "" {
		return []string{"--database", s.url}
	}
	return []string{"--data", s.dir}
}

// command prepares to run aboard with an empty home directory and no inherited environment.
func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), binary.Path(t), args...)
	home := t.TempDir()
	cmd.Dir, cmd.Env = home, isolatedEnv(home)
	return cmd
}

func isolatedEnv(home string) []string { return []string{"HOME=" + home, "TMPDIR=" + home} }

// admin runs an operator's command on the store, and returns all that it printed.
func (s store) admin(t *testing.T, args ...string) (string, error) {
	out, err := command(t, append(append([]string{"admin"}, args...), s.flags()...)...).CombinedOutput()
	return string(out), err
}

func (s store) mustAdmin(t *testing.T, args ...string) string {
	t.Helper()
	out, err := s.admin(t, args...)
	if err != nil {
		t.Fatalf("aboard admin %v: %v\n%s", args, err, out)
	}
	return out
}

// node is one `aboard serve`. It takes a new port at each start, since another test may take its old one.
type node struct {
	t       *testing.T
	config  binary.Config
	server  *binary.Server         // the latest run
	oldLogs string                 // of the runs before it
	address atomic.Pointer[string] // nil while it is down
}

func newNode(t *testing.T, s store, flags ...string) *node {
	home := t.TempDir()
	n := &node{t: t, config: binary.Config{
		Program: binary.Path(t),
		Flags:   slices.Concat([]string{"--handle", "ada", "--rate-limit", "0"}, s.flags(), flags),
		Dir:     home,
		Env:     isolatedEnv(home),
	}}
	t.Cleanup(func() {
		n.kill()
		if log := n.log(); t.Failed() {
			t.Logf("the end of a node's log:\n%s", log[max(0, len(log)-3000):])
		}
	})
	return n
}

// log returns what the node has logged in all its runs.
func (n *node) log() string {
	if n.server == nil {
		return ""
	}
	return n.oldLogs + n.server.Stderr.String()
}

// launch starts the process, and does not wait for it to serve.
func (n *node) launch() {
	n.oldLogs = n.log()
	n.server = must(binary.Launch(n.config))(n.t)
}

func (n *node) await() {
	n.t.Helper()
	check(n.t, n.server.WaitReady(n.t.Context()))
	n.address.Store(new(strings.TrimPrefix(n.server.URL, "http://")))
}

func (n *node) start() {
	n.t.Helper()
	n.launch()
	n.await()
}

func (n *node) kill() { n.signal(syscall.SIGKILL) }

// signal ends the process, and returns its exit status.
func (n *node) signal(s syscall.Signal) int {
	if n.server == nil {
		return 0
	}
	n.address.Store(nil)
	return n.server.Stop(s)
}

var metricsURL = regexp.MustCompile(`url=(http://\S+/metrics)`)

// metric reads one value from a node that runs with --metrics-listen.
func (n *node) metric(name string) float64 {
	n.t.Helper()
	req := must(http.NewRequestWithContext(n.t.Context(), http.MethodGet, n.server.Stderr.Find(metricsURL), nil))(n.t)
	res, err := http.DefaultClient.Do(req)
	check(n.t, err)
	defer res.Body.Close()
	_, rest, _ := strings.Cut(string(must(io.ReadAll(res.Body))(n.t)), "\n"+name+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return must(strconv.ParseFloat(value, 64))(n.t)
}
