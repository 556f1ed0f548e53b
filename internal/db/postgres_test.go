package db_test

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"aboard/internal/boardtest/must"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/fault"
)

func postgresURL(t *testing.T) string {
	t.Helper()
	if !dbtest.Shared() {
		t.Skip("this needs PostgreSQL: set ABOARD_TEST_DATABASE")
	}
	return dbtest.URL(t)
}

// openDroppable opens PostgreSQL. Drop has the server end all of the DB's connections, as a restart does.
func openDroppable(t *testing.T) (d *db.DB, drop func()) {
	t.Helper()
	server, name := postgresURL(t), rand.Text()
	admin := must.Get(pgx.Connect(t.Context(), server))
	t.Cleanup(func() { noError(t, admin.Close(context.WithoutCancel(t.Context()))) })
	return open(t, db.Options{URL: server + "&application_name=" + name}), func() {
		_, err := admin.Exec(t.Context(),
			`SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE application_name = $1`, name)
		noError(t, err)
	}
}

func TestAConnectionThatDiedInThePoolFailsNoOperation(t *testing.T) {
	d, drop := openDroppable(t)
	write := func(name string, query bool) {
		t.Helper()
		noError(t, d.Write(t.Context(), "board", func(tx *db.Tx) error {
			put(tx, name)
			if query && !db.Value[bool](tx, `SELECT TRUE FROM settings WHERE name = $1`, name) {
				t.Errorf("%s was not written before the query that follows it", name)
			}
			return nil
		}))
	}
	write("a", true)
	drop()
	write("b", true)
	drop()
	write("c", false)
	names(t, d)
	drop()
	if got, want := names(t, d), []string{"a", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("kept %v, want %v", got, want)
	}
}

func TestATransactionThatLosesItsConnectionHalfwayKeepsNothing(t *testing.T) {
	d, drop := openDroppable(t)
	err := d.Write(t.Context(), "board", func(tx *db.Tx) error {
		put(tx, "first half")
		db.Values[string](tx, `SELECT name FROM settings`)
		drop()
		put(tx, "second half")
		return nil
	})
	if !fault.Is(err, fault.Unavailable) {
		t.Errorf("the write gave %v", err)
	}
	if got := names(t, d); len(got) != 0 {
		t.Errorf("kept %v", got)
	}
}

// openLossy opens PostgreSQL through a relay. Once lose is set, the next answer is dropped with its connection.
func openLossy(t *testing.T) (d *db.DB, lose *atomic.Bool) {
	t.Helper()
	server, lose := postgresURL(t), new(atomic.Bool)
	config := must.Get(pgconn.ParseConfig(server))
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { noError(t, listener.Close()) })
	relay := func(node net.Conn) {
		defer node.Close()
		upstream, err := net.Dial(network, address)
		if err != nil {
			return
		}
		defer upstream.Close()
		go func() { _, _ = io.Copy(upstream, node) }()
		for answer := make([]byte, 32<<10); ; {
			n, err := upstream.Read(answer)
			if err != nil || lose.Swap(false) {
				return
			}
			_, _ = node.Write(answer[:n])
		}
	}
	go func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			go relay(node)
		}
	}()
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	relayed := must.Get(url.Parse(server))
	query := relayed.Query()
	query.Set("host", host)
	query.Set("port", port)
	relayed.RawQuery = query.Encode()
	return open(t, db.Options{URL: relayed.String()}), lose
}

func TestAWriteWhoseFirstAnswerIsLostIsMadeOnce(t *testing.T) {
	d, lose := openLossy(t)
	grow := func(tx *db.Tx) error {
		tx.Exec(`UPDATE settings SET name = name || '+'`)
		return nil
	}
	noError(t, d.Write(t.Context(), "board", func(tx *db.Tx) error { put(tx, "a"); return nil }))
	noError(t, d.Write(t.Context(), "board", grow)) // This prepares the statements, so the next answer is to a run.
	lose.Store(true)
	noError(t, d.Write(t.Context(), "board", grow))
	if lose.Load() {
		t.Error("no answer was lost")
	}
	if got, want := names(t, d), []string{"a++"}; !slices.Equal(got, want) {
		t.Errorf("kept %v, want %v", got, want)
	}
}
