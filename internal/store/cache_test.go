package store_test

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/store"
)

const boardID = "board"

var (
	names      = []string{"one", "two", "three"}
	errRefused = errors.New("refused")
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func newStore(database *db.DB) *store.Store {
	return store.New(database, func() time.Time { return time.Unix(1, 0) }, slog.Default())
}

// nodes returns stores on one database, which has a board with an actor, a channel and a hand for each name.
// They get none of each other's signals.
func nodes(t *testing.T, count int) (all []*store.Store) {
	options := db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)}
	for range count {
		database, err := db.Open(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { check(t, database.Close()) })
		all = append(all, newStore(database))
	}
	check(t, all[0].WriteGlobal(t.Context(), boardID, func(g *store.GlobalTx) error {
		tx := g.CreateBoard(boardID, "Board")
		for _, name := range names {
			tx.SaveActor(&store.Actor{ID: name, Handle: name})
			tx.SaveChannel(&store.Channel{ID: name, Kind: store.Regular, Name: name})
			tx.CreateHand(&store.Hand{ID: name, Actor: name, Name: name}, 0)
		}
		return nil
	}))
	return all
}

// lookups makes every lookup that is cached.
func lookups(tx *store.Tx) map[string]any {
	found := map[string]any{
		"actors": tx.ListActors(), "leads": tx.ListLeads(), "channels": tx.ListChannels(), "flags": tx.ListFlags(nil),
		"names": tx.ListChannelNames(),
	}
	for i, h := range tx.ListHolders() {
		found[fmt.Sprint("holder", i)] = fmt.Sprint(h.ID, h.Status, h.Holds, h.ExpiresAt, h.Keys)
	}
	for _, name := range names {
		inbox := tx.Inbox(tx.Hand(name), true, 0)
		found[name] = []any{
			tx.Actor(name), tx.ActorNamed(name), tx.Channel(name), tx.ChannelNamed(name), tx.Hand(name),
			fmt.Sprint(tx.Cursors(name)), tx.ListFollows(name), tx.LastSeqIn(name, tx.Seq()),
			inbox.Waiting(), inbox.Stale(), len(inbox.ListAnswerable(name)),
		}
	}
	return found
}

// change makes one random change.
func change(tx *store.Tx, random *rand.Rand) {
	name, other := names[random.IntN(len(names))], names[random.IntN(len(names))]
	inbox := func() store.OpenInbox { return tx.Inbox(tx.Hand(name), true, 0).Open() }
	switch random.IntN(12) {
	case 0:
		a := tx.Actor(name)
		a.Lead, a.RetiredAt = !a.Lead, random.Int64N(2)
		tx.SaveActor(a)
	case 1:
		c := tx.Channel(name)
		c.ArchivedAt = 1 - c.ArchivedAt
		tx.SaveChannel(c)
	case 2:
		m := &store.Message{Channel: other, Author: other, Body: "text"}
		tx.AddMessage(m)
		tx.AddWord(m, name, nil)
		tx.RecordOwnPost(m)
		tx.RaiseFlag(m)
	case 3:
		tx.DeleteMessage(random.Int64N(tx.Seq() + 1))
	case 4:
		tx.SetFollowState(name, other, store.FollowState(random.IntN(3)))
	case 5:
		h := tx.Hand(name)
		h.SetStatus(other, []string{other}, time.Hour, tx.Now)
		tx.SaveStatus(h)
	case 6:
		inbox().Show(inbox().ListPending(0, 2))
	case 7:
		inbox().Answer(inbox().ListAnswerable(other))
	case 8:
		tx.UpdateCursors(name, func(c *store.Cursors) { c.ToldSeq = tx.Seq() })
	case 9:
		h := tx.Hand(name)
		h.ClearStatus()
		tx.SaveStatus(h)
	case 10:
		inbox().Handle(inbox().ListPending(0, 1))
	case 11:
		tx.CreateHand(&store.Hand{ID: name, Actor: name, Name: name}, 0)
	}
}

// checkUnhandled compares the kept count of what would wait for a new hand with the words themselves.
func checkUnhandled(t *testing.T, tx *store.Tx) {
	for _, name := range names {
		inbox := tx.Inbox(&store.Hand{Actor: name, New: true}, true, 0)
		if kept, listed := inbox.Waiting(), len(inbox.ListWaiting(0, 1000)); kept != listed {
			t.Errorf("%d words would wait for a new hand of %s, but it would find %d", kept, name, listed)
		}
	}
}

func read(t *testing.T, s *store.Store) (found map[string]any) {
	check(t, s.Read(t.Context(), boardID, func(tx *store.Tx) error {
		found = lookups(tx)
		return nil
	}))
	return found
}

func TestACachedLookupSaysWhatTheTablesSay(t *testing.T) {
	all, random := nodes(t, 3), rand.New(rand.NewPCG(1, 2))
	writers, bystander := all[:2], all[2].DB
	for step := range 300 {
		var inside map[string]any
		seed, refuse := random.Uint64(), random.IntN(5) == 0
		err := writers[step/7%2].Write(t.Context(), boardID, func(tx *store.Tx) error {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 1 + random.IntN(3) {
				change(tx, random)
				inside = lookups(tx)
				checkUnhandled(t, tx)
			}
			if refuse {
				return errRefused
			}
			return nil
		})
		if refuse != errors.Is(err, errRefused) || !refuse && err != nil {
			t.Fatal(err)
		}
		want := read(t, newStore(bystander))
		if diff := cmp.Diff(want, inside); !refuse && diff != "" {
			t.Fatalf("step %d, inside the write (-tables +cache):\n%s", step, diff)
		}
		for i, s := range writers {
			if diff := cmp.Diff(want, read(t, s)); diff != "" {
				t.Fatalf("step %d, on node %d (-tables +cache):\n%s", step, i, diff)
			}
		}
	}
}

func TestASnapshotSeesNoLaterCommitThroughTheCache(t *testing.T) {
	s := nodes(t, 1)[0]
	before := read(t, s)
	check(t, s.Read(t.Context(), boardID, func(tx *store.Tx) error {
		var writes sync.WaitGroup
		for seed := range uint64(30) {
			writes.Go(func() {
				check(t, s.Write(t.Context(), boardID, func(tx *store.Tx) error {
					change(tx, rand.New(rand.NewPCG(seed, 0)))
					return nil
				}))
			})
		}
		writes.Wait()
		if cmp.Equal(before, read(t, s)) {
			t.Error("nothing changed")
		}
		if diff := cmp.Diff(before, lookups(tx)); diff != "" {
			t.Errorf("the old snapshot (-then +now):\n%s", diff)
		}
		return nil
	}))
	if diff := cmp.Diff(read(t, newStore(s.DB)), read(t, s)); diff != "" {
		t.Errorf("the old snapshot left its values behind (-tables +cache):\n%s", diff)
	}
}

func TestChangingWhatALookupGaveChangesNothingElse(t *testing.T) {
	s := nodes(t, 1)[0]
	check(t, s.Write(t.Context(), boardID, func(tx *store.Tx) error {
		h := tx.Hand("one")
		h.SetStatus("text", []string{"key"}, time.Hour, tx.Now)
		tx.SaveStatus(h)
		h.Holds[0] = "changed after saving"
		tx.AutoFollow("one", "one", 0)
		return nil
	}))
	check(t, s.Read(t.Context(), boardID, func(tx *store.Tx) error {
		tx.Actor("one").Role = store.RoleAdmin
		tx.ListActors()[0].Role = store.RoleAdmin
		tx.Channel("one").Topic = "changed"
		tx.ListChannels()[0].Topic = "changed"
		tx.Hand("one").Holds[0] = "changed"
		tx.ListFollows("one")[0].FromSeq = 9
		return nil
	}))
	if diff := cmp.Diff(read(t, newStore(s.DB)), read(t, s)); diff != "" {
		t.Errorf("(-tables +cache):\n%s", diff)
	}
}
