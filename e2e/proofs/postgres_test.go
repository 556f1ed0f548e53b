//go:build unix

package proofs

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// postgresServer is a PostgreSQL server of one test's own, which that test may crash.
type postgresServer struct {
	t        *testing.T
	bin, dir string
	owner    *syscall.Credential
	running  *exec.Cmd
}

func startPostgres(t *testing.T) *postgresServer {
	needPostgres(t)
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		t.Skip("this starts a PostgreSQL server of its own, and initdb is not installed")
	}
	c := &postgresServer{t: t, bin: filepath.Dir(found[len(found)-1])}
	//nolint:usetesting // A socket's path must be short, and open to the server's user.
	c.dir = must(os.MkdirTemp("/tmp", "aboard-proof"))(t)
	t.Cleanup(func() {
		c.stop(syscall.SIGQUIT)
		check(t, os.RemoveAll(c.dir))
	})
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		postgres := must(user.Lookup("postgres"))(t)
		uid, gid := must(strconv.Atoi(postgres.Uid))(t), must(strconv.Atoi(postgres.Gid))(t)
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		check(t, os.Chown(c.dir, uid, gid))
	}
	initdb := c.command("initdb", "--username", "postgres", "--auth", "trust", "--encoding", "UTF8", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	c.start()
	return c
}

func (c *postgresServer) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(c.t.Context()), filepath.Join(c.bin, name),
		append([]string{"-D", c.dir + "/data"}, args...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: c.owner}
	return cmd
}

func (c *postgresServer) store() store {
	return store{url: "postgres://postgres@/postgres?" + url.Values{"host": {c.dir}}.Encode()}
}

func (c *postgresServer) start() {
	// The tests crash only processes, and a commit survives that without fsync.
	c.running = c.command("postgres", "-k", c.dir,
		"-c", "listen_addresses=", "-c", "fsync=off", "-c", "max_connections=400")
	check(c.t, c.running.Start())
	eventually(c.t, "PostgreSQL to start", func() bool {
		conn, err := pgx.Connect(c.t.Context(), c.store().url)
		return err == nil && conn.Close(c.t.Context()) == nil
	})
}

// stop shuts the server down with SIGINT, or crashes it with SIGQUIT.
func (c *postgresServer) stop(s syscall.Signal) {
	if c.running != nil && c.running.Process != nil {
		_ = c.running.Process.Signal(s)
		_ = c.running.Wait()
		c.running = nil
	}
}
