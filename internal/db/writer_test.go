package db_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/fault"
)

// stalledWriter has its writer stuck in a job, so that the writes that a test starts wait in the queue.
type stalledWriter struct {
	*db.DB
	t      *testing.T
	resume chan struct{}
	writes sync.WaitGroup
	ran    []string
}

func stallWriter(t *testing.T, d *db.DB) *stalledWriter {
	w, started := &stalledWriter{DB: d, t: t, resume: make(chan struct{})}, make(chan struct{})
	w.writes.Go(func() {
		noError(t, d.Write(t.Context(), "a", func(*db.Tx) error {
			close(started)
			<-w.resume
			return nil
		}))
	})
	<-started
	return w
}

func (w *stalledWriter) write(ctx context.Context, board, actor string) error {
	return w.Write(db.OnBehalfOf(ctx, board, actor), board, func(*db.Tx) error {
		w.ran = append(w.ran, actor)
		return nil
	})
}

func (w *stalledWriter) queue(board, actor string, n int) {
	want := w.Queued() + n
	for range n {
		w.writes.Go(func() { noError(w.t, w.write(w.t.Context(), board, actor)) })
	}
	boardtest.Eventually(w.t, "the writes are queued", func() bool { return w.Queued() == want })
}

func (w *stalledWriter) finish() []string {
	close(w.resume)
	w.writes.Wait()
	return w.ran
}

func TestActorsTakeTurnsInTheWriter(t *testing.T) {
	w := stallWriter(t, open(t, options(t)))
	w.queue("a", "busy", 200)
	w.queue("a", "quiet", 1)
	if at := slices.Index(w.finish(), "quiet"); at != 1 {
		t.Errorf("one write came after %d of another actor's", at)
	}
}

func TestBoardsTakeTurnsInSQLitesWriter(t *testing.T) {
	w := stallWriter(t, open(t, db.Options{Dir: t.TempDir()}))
	for i := range 20 {
		w.queue("a", fmt.Sprint(i), 5)
	}
	w.queue("b", "bystander", 1)
	if at := slices.Index(w.finish(), "bystander"); at != 1 {
		t.Errorf("one write came after %d of another board's", at)
	}
}

func TestTheWritersQueueIsBounded(t *testing.T) {
	w := stallWriter(t, open(t, options(t)))
	w.queue("a", "0", 256)
	if err := w.write(t.Context(), "a", "0"); !fault.Is(err, fault.RateLimited) {
		t.Errorf("an actor's 257th write: %v", err)
	}
	for i := range 15 {
		w.queue("a", fmt.Sprint(i+1), 256)
	}
	if err := w.write(t.Context(), "a", "late"); !fault.Is(err, fault.Unavailable) {
		t.Errorf("the 4,097th write: %v", err)
	}
	if ran := len(w.finish()); ran != 4096 {
		t.Errorf("%d writes ran", ran)
	}
}

func TestAQueuedWriteEndsWithItsCaller(t *testing.T) {
	w := stallWriter(t, open(t, options(t)))
	ctx, hangUp := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- w.write(ctx, "a", "gone") }()
	boardtest.Eventually(t, "the write is queued", func() bool { return w.Queued() == 1 })
	w.queue("a", "stays", 1)
	hangUp()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("while the writer is stalled: %v", err)
	}
	if ran := w.finish(); !slices.Equal(ran, []string{"stays"}) {
		t.Errorf("%q ran", ran)
	}
}

func TestOneActorsReadsLeaveRoomForOthers(t *testing.T) {
	d := open(t, options(t))
	var reads sync.WaitGroup
	entered, resume := make(chan struct{}, 50), make(chan struct{})
	for range cap(entered) {
		reads.Go(func() {
			noError(t, d.Read(db.OnBehalfOf(t.Context(), "a", "busy"), func(*db.Tx) error {
				entered <- struct{}{}
				<-resume
				return nil
			}))
		})
	}
	<-entered
	<-entered
	noError(t, d.Read(db.OnBehalfOf(t.Context(), "a", "quiet"), func(*db.Tx) error { return nil }))
	if extra := len(entered); extra > 0 {
		t.Errorf("one actor has %d reads at once", 2+extra)
	}
	close(resume)
	reads.Wait()
}

func TestAReadStopsWhenItsCallerGoes(t *testing.T) {
	d := open(t, options(t))
	ctx, hangUp := context.WithCancel(t.Context())
	queries := 0
	err := d.Read(ctx, func(tx *db.Tx) error {
		for range 10 {
			queries += db.Value[int](tx, `SELECT 1`)
			hangUp()
		}
		return nil
	})
	if queries != 1 || !errors.Is(err, context.Canceled) {
		t.Errorf("%d queries ran, and then: %v", queries, err)
	}
}

func TestANewPostgreSQLIsAnalysedAsItFills(t *testing.T) {
	if !dbtest.Shared() {
		t.Skip("SQLite plans without statistics")
	}
	d := open(t, options(t))
	noError(t, d.Write(t.Context(), "a", func(tx *db.Tx) error {
		for i := range 1000 {
			put(tx, fmt.Sprint(i, strings.Repeat("x", 200)))
		}
		return nil
	}))
	boardtest.Eventually(t, "the planner knows the table's size", func() bool {
		var rows int
		noError(t, d.Read(t.Context(), func(tx *db.Tx) error {
			rows = db.Value[int](tx, `SELECT reltuples::bigint FROM pg_class WHERE oid = 'settings'::regclass`)
			return nil
		}))
		return rows == 1000
	})
}
