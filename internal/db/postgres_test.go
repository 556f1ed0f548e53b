package db_test

import (
	"context"
	"crypto/rand"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"aboard/internal/boardtest/must"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/fault"
)

// openDroppable opens PostgreSQL. Drop has the server end all of the DB's connections, as a restart does.
func openDroppable(t *testing.T) (d *db.DB, drop func()) {
	t.Helper()
	if !dbtest.Shared() {
		t.Skip("this needs PostgreSQL: set ABOARD_TEST_DATABASE")
	}
	url, name := dbtest.URL(t), rand.Text()
	admin := must.Get(pgx.Connect(t.Context(), url))
	t.Cleanup(func() { noError(t, admin.Close(context.WithoutCancel(t.Context()))) })
	return open(t, db.Options{URL: url + "&application_name=" + name}), func() {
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
