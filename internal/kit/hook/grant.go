package hook

import (
	"context"
	"slices"

	"aboard/internal/wire"
)

// ask returns the news that this session, of all its agent's, should start a turn for. It also reports whether some
// is left to a sibling for now.
func (r *invocation) ask(ctx context.Context, due news) (granted news, later bool, err error) {
	if len(due) == 0 {
		return nil, false, nil
	}
	woken, err := r.conn.Wake(ctx, wire.Wake{Seqs: due.seqs()})
	if err != nil {
		return nil, false, err
	}
	granted = due.where(func(i item) bool { return slices.Contains(woken.Granted, i.seq) })
	return granted, len(woken.Later) > 0, nil
}

// endTurn marks the session idle. If the board granted the turn, siblings may now wake for what it left undone.
func (r *invocation) endTurn(ctx context.Context, change func(*handState)) error {
	// This comes first, or it could also give up what a waiter is granted next. A grant that is not passed on lapses.
	if r.loadState().Granted {
		_, _ = r.conn.Wake(ctx, wire.Wake{Pass: true})
	}
	return r.updateState(func(st *handState) {
		st.InTurn, st.Granted = false, false
		change(st)
	})
}
