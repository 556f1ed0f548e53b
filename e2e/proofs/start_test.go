//go:build unix

package proofs

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"aboard/internal/db"
)

// startPgBouncer starts PgBouncer in front of PostgreSQL, with a database for each pool mode.
func startPgBouncer(t *testing.T, pg *postgresServer) (urlOf func(mode string) string) {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			t.Skip("pgbouncer is not installed")
		}
	}
	check(t, os.WriteFile(pg.dir+"/pooler.ini", fmt.Appendf(nil, `[databases]
transaction = host=%s dbname=postgres user=postgres pool_mode=transaction
session = host=%[1]s dbname=postgres user=postgres pool_mode=session
[pgbouncer]
unix_socket_dir = %[1]s
listen_port = 6432
auth_type = any
`, pg.dir), 0o644))
	pooler := exec.CommandContext(t.Context(), program, pg.dir+"/pooler.ini")
	pooler.SysProcAttr = &syscall.SysProcAttr{Credential: pg.owner}
	check(t, pooler.Start())
	t.Cleanup(func() { _ = pooler.Wait() })
	urlOf = func(mode string) string { return "postgres://postgres@/" + mode + "?port=6432&host=" + pg.dir }
	eventually(t, "the pooler to start", func() bool {
		conn, err := pgx.Connect(t.Context(), urlOf("session"))
		return err == nil && conn.Close(t.Context()) == nil
	})
	return urlOf
}

func TestAPoolerInTransactionModeIsNamedAndBlocksNoLaterStart(t *testing.T) {
	t.Parallel()
	urlOf := startPgBouncer(t, startPostgres(t))
	for range 2 {
		_, err := db.Open(t.Context(), db.Options{URL: urlOf("transaction")})
		assertErrorContains(t, err, "pooler in transaction")
	}
	postGeneral(t, startCluster(t, store{url: urlOf("session")}, 1).owner, "through a pooler in session mode")
}

func TestTheSchemaThatTheSearchPathNamesIsMade(t *testing.T) {
	t.Parallel()
	server := startPostgres(t).store().url
	cl := startCluster(t, store{url: server + "&search_path=Harbour"}, 2)
	postGeneral(t, cl.owner, "hello")
	conn := must(pgx.Connect(t.Context(), server))(t)
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), `SELECT 1 FROM harbour.messages; CREATE ROLE guest LOGIN`))(t)

	_, err := db.Open(t.Context(), db.Options{URL: server + "&user=guest&search_path=quay"})
	assertErrorContains(t, err, "make the schema quay")
}
