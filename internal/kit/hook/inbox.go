package hook

import (
	"context"
	"time"

	"aboard/internal/client"
	"aboard/internal/wire"
)

const inboxPageSize = 200

// inbox lists words and steps, without acknowledging them. If the query is past the end of the board, as
// after a restore, it resets the saved seqs.
func (r *invocation) inbox(ctx context.Context, query wire.InboxQuery) (*wire.Inbox, error) {
	query.Limit, query.Steps = new(inboxPageSize), true
	inbox, err := r.conn.Inbox(ctx, query)
	if err == nil && client.HasWarning(inbox.Tail, wire.WarnPastEnd) {
		err = r.updateState(func(st *handState) {
			st.NoticeSeq, st.BacklogSeq = 0, 0
			st.Known, st.InMap = nil, nil
		})
	}
	return inbox, err
}

// pending lists all that waits for the hand, or the newest of it. It cannot go on from the last seq that it saw, since
// a word that a sibling had may need this hand after all.
func (r *invocation) pending(ctx context.Context, renew bool) (*wire.Inbox, error) {
	for {
		inbox, err := r.inbox(ctx, wire.InboxQuery{After: r.loadState().BacklogSeq, Renew: renew})
		if err != nil || !inbox.More {
			return inbox, err
		}
		middle := inbox.Items[len(inbox.Items)/2]
		if err := r.updateState(func(st *handState) { st.BacklogSeq = middle.Seq }); err != nil {
			return nil, err
		}
	}
}

// seqsIn lists the seqs of an inbox's words and steps.
func seqsIn(inbox *wire.Inbox) (seqs []int64) {
	for _, word := range inbox.Items {
		seqs = append(seqs, word.Seq)
	}
	for _, step := range inbox.Steps {
		seqs = append(seqs, step.Seq)
	}
	return seqs
}

// renewTasks tells the board that the session is at work, so that it keeps its tasks.
func (r *invocation) renewTasks(ctx context.Context) error {
	if time.Since(r.loadState().TimedOutAt) < timeoutCooldown {
		return nil
	}
	_, err := r.conn.Inbox(ctx, wire.InboxQuery{Limit: new(1), Renew: true})
	return err
}
