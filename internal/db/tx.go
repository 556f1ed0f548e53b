package db

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
)

var errReadOnly = errors.New("a read transaction tried to write")

// Tx is a transaction. A writing one is shared by a group of operations, which run one after another.
type Tx struct {
	db      *DB
	session session
	ctx     context.Context // of a read; a write that has begun is not cancelled
	writing bool
	changes int  // counts effects, to detect an operation that failed before it had any
	broken  bool // a statement failed

	locals       map[any]any
	beforeCommit []func()
	scheduled    map[any]bool
	afterCommit  []func()
	signals      []string
}

// abort carries a failed statement's error up to run.
type abort struct{ err error }

func (tx *Tx) run(fn func(*Tx) error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			tx.broken = true
			err = cause.err
		default:
			tx.broken = true
			err = fmt.Errorf("panic in a transaction: %v\n%s", cause, debug.Stack())
		}
	}()
	return fn(tx)
}

// Check ends the transaction if err is not nil, as a failed statement does.
func (tx *Tx) Check(err error) {
	if err != nil {
		panic(abort{tx.db.engine.explain(err)})
	}
}

// Shared reports whether the engine is PostgreSQL.
func (tx *Tx) Shared() bool { return tx.db.shared }

// Writing reports whether the transaction is the writer's.
func (tx *Tx) Writing() bool { return tx.writing }

// change counts an effect. In a read that is a programming error.
func (tx *Tx) change() {
	if !tx.writing {
		panic(abort{errReadOnly})
	}
	tx.changes++
}

// Changes counts the effects that the transaction has had so far.
func (tx *Tx) Changes() int { return tx.changes }

// Exec runs one statement that gives no rows. On PostgreSQL it is sent
// together with the next query, so args must not be changed afterwards.
func (tx *Tx) Exec(query string, args ...any) {
	tx.change()
	tx.Check(tx.session.exec(query, args))
}

// DeleteSome deletes up to 500 of a table's rows that match, so that a long job can go in slices.
// key lists the columns of its primary key. If no row matches, the transaction has nothing to commit.
func (tx *Tx) DeleteSome(table, key, where string, args ...any) {
	matching := `SELECT ` + key + ` FROM ` + table + ` WHERE ` + where
	if Value[bool](tx, `SELECT EXISTS (`+matching+`)`, args...) {
		tx.Exec(`DELETE FROM `+table+` WHERE (`+key+`) IN (`+matching+` LIMIT 500)`, args...)
	}
}

// Each scans one row after another into dest and calls fn, which must not use tx.
func (tx *Tx) Each(dest []any, fn func(), query string, args ...any) {
	if err := tx.cancelled(); err != nil {
		panic(abort{err})
	}
	tx.Check(tx.session.query(query, args, func(scan func(...any) error) error {
		if err := scan(dest...); err != nil {
			return err
		}
		fn()
		if tx.Shared() { // Leaving rows unread would cost the connection.
			return nil
		}
		return tx.cancelled()
	}))
}

func (tx *Tx) cancelled() error {
	if tx.writing {
		return nil
	}
	return tx.ctx.Err()
}

// Row scans a query's only row into dest, and reports whether there was one.
func (tx *Tx) Row(dest []any, query string, args ...any) (found bool) {
	tx.Each(dest, func() { found = true }, query, args...)
	return found
}

// Record is a pointer to a struct that a row scans into.
type Record[T any] interface {
	*T
	// Fields returns the destinations, in the order of the query's columns.
	Fields() []any
}

// One returns a query's only row, or nil.
func One[T any, P Record[T]](tx *Tx, query string, args ...any) *T {
	record := new(T)
	if !tx.Row(P(record).Fields(), query, args...) {
		return nil
	}
	return record
}

// All returns a query's rows.
func All[T any, P Record[T]](tx *Tx, query string, args ...any) []*T {
	var records []*T
	var row T
	tx.Each(P(&row).Fields(), func() { records = append(records, new(row)) }, query, args...)
	return records
}

// Value returns a query's only value, or the zero value if there is no row.
func Value[T any](tx *Tx, query string, args ...any) (value T) {
	tx.Row([]any{&value}, query, args...)
	return value
}

// Values returns a query's only column.
func Values[T any](tx *Tx, query string, args ...any) []T {
	var values []T
	var value T
	tx.Each([]any{&value}, func() { values = append(values, value) }, query, args...)
	return values
}

// Returning runs a statement that writes and ends in RETURNING, and gives its only column.
func Returning[T any](tx *Tx, statement string, args ...any) []T {
	tx.change()
	return Values[T](tx, statement, args...)
}

// Local returns what the transaction keeps under key, calling load the first
// time. The operations of a group share it.
func Local[T any](tx *Tx, key any, load func() T) T {
	if value, ok := tx.locals[key].(T); ok {
		return value
	}
	value := load()
	if tx.locals == nil {
		tx.locals = map[any]any{}
	}
	tx.locals[key] = value
	return value
}

// BeforeCommit runs fn just before the commit, once for each key however many of the
// group's operations ask. With Local, it lets a group write many rows at once.
func (tx *Tx) BeforeCommit(key any, fn func()) {
	tx.change()
	if tx.scheduled[key] {
		return
	}
	if tx.scheduled == nil {
		tx.scheduled = map[any]bool{}
	}
	tx.scheduled[key] = true
	tx.beforeCommit = append(tx.beforeCommit, fn)
}

// AfterCommit runs fn once the transaction has succeeded. It must not block.
func (tx *Tx) AfterCommit(fn func()) {
	tx.changes++
	tx.afterCommit = append(tx.afterCommit, fn)
}

// Signal tells every node something short, without a line break, once the
// transaction has committed. See DB.OnSignal.
func (tx *Tx) Signal(signal string) {
	tx.change()
	tx.signals = append(tx.signals, signal)
}

func (tx *Tx) commit() error {
	err := tx.run(func(*Tx) error {
		for len(tx.beforeCommit) > 0 { // One may ask for another.
			next := tx.beforeCommit[0]
			tx.beforeCommit = tx.beforeCommit[1:]
			next()
		}
		return nil
	})
	if err != nil {
		tx.session.rollback()
		return err
	}
	slices.Sort(tx.signals)
	tx.signals = slices.Compact(tx.signals)
	if err := tx.session.commit(tx.signals); err != nil {
		return tx.db.engine.explain(err)
	}
	return nil
}

func (tx *Tx) finish() {
	for _, fn := range tx.afterCommit {
		fn()
	}
	for _, signal := range tx.signals {
		tx.db.notify(signal)
	}
}
