package oncall

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

// forgetAfter is how long the board keeps an idle hand.
const forgetAfter = 7 * 24 * time.Hour

// ledger is the file in which an agent's runners in one repository keep what must outlast them.
type ledger struct {
	file string
	lock *flock.Flock
}

type state struct {
	// Starts are those of the last hour, oldest first.
	Starts []time.Time `json:"starts"`
	// ToldAt is when the agent's human last heard that the limit of starts was reached.
	ToldAt time.Time `json:"toldAt,omitzero"`
	// Sessions are found by the key of their hand.
	Sessions map[string]record `json:"sessions"`
}

// record is what it takes to resume a session.
type record struct {
	// Hand is the key of its hand, and Name what the board calls that.
	Hand string `json:"hand"`
	Name string `json:"name"`
	// Chat is the client's id for it.
	Chat      string    `json:"chat,omitempty"`
	ChatBegan time.Time `json:"chatBegan,omitzero"`
	Worktree  string    `json:"worktree,omitempty"`
	StartedAt time.Time `json:"startedAt"`
	// Ending is set from the start of a run until the board has heard how it ended.
	Ending *ending `json:"ending,omitempty"`
}

// openLedger fails if another runner has it open.
func openLedger(agent wire.Actor, checkout repo.Repo) (*ledger, error) {
	file := saved.StateFile("on-call", saved.Hash(agent.ID, checkout.Main))
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	l := &ledger{file, flock.New(file + ".lock")}
	locked, err := l.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("@%s is on call in this repository already; for more at once, use --sessions", agent.Handle)
	}
	return l, err
}

func (l *ledger) close() { _ = l.lock.Close() }

func (l *ledger) read() state { return saved.LoadState[state](l.file) }

func (l *ledger) update(change func(*state)) error {
	return saved.Update(l.file, func(st *state) {
		if st.Sessions == nil {
			st.Sessions = map[string]record{}
		}
		change(st)
	})
}

func (l *ledger) save(r record) error { return l.update(func(st *state) { st.Sessions[r.Hand] = r }) }

// start saves a session whose run begins, and counts it.
func (l *ledger) start(r record) error {
	return l.update(func(st *state) {
		maps.DeleteFunc(st.Sessions, func(_ string, old record) bool {
			return r.StartedAt.Sub(old.StartedAt) > forgetAfter
		})
		st.Sessions[r.Hand] = r
		st.Starts = append(st.startsWithinHour(r.StartedAt), r.StartedAt)
	})
}

// uncount takes back the start of a session whose client was not needed after all.
func (l *ledger) uncount(r record) error {
	return l.update(func(st *state) { st.Starts = slices.DeleteFunc(st.Starts, r.StartedAt.Equal) })
}

func (st state) startsWithinHour(now time.Time) []time.Time {
	return slices.DeleteFunc(st.Starts, func(at time.Time) bool { return now.Sub(at) >= time.Hour })
}

// untilNextStart returns how long a limit of starts for an hour forbids another, or 0.
func (l *ledger) untilNextStart(limit int, now time.Time) time.Duration {
	starts := l.read().startsWithinHour(now)
	if len(starts) < limit {
		return 0
	}
	return starts[len(starts)-limit].Add(time.Hour).Sub(now)
}

// named returns the latest session whose hand has a name, or the zero record.
func (l *ledger) named(name string) (latest record) {
	for _, r := range l.read().Sessions {
		if name != "" && r.Name == name && r.StartedAt.After(latest.StartedAt) {
			latest = r
		}
	}
	return latest
}
