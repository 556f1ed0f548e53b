package listen

import (
	"context"
	"maps"
	"slices"
	"time"

	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

// A task's word waits only while the task is open, and keeps its seq. So it can begin to wait behind the cursor.

func leftAt(t *wire.Task) time.Time {
	if t.Last == nil {
		return time.Time{}
	}
	return t.Last.At
}

// openTasks lists the open tasks behind the cursor that can be words to this agent. One that is
// for anyone can, as a post in general is to a lead.
func (r *run) openTasks(ctx context.Context) ([]wire.Message, error) {
	var open []wire.Message
	for _, whom := range []string{"me", "anyone"} {
		query := wire.TaskQuery{State: wire.TaskOpen, For: whom}
		for more := true; more; {
			page, err := retryForever(ctx, r.Stderr, func() (*wire.Tasks, error) { return r.client.Tasks(ctx, query) })
			if page == nil {
				return nil, err
			}
			open = append(open, page.Tasks...)
			if more = page.More; more {
				query.After = open[len(open)-1].Seq
			}
		}
	}
	return slices.DeleteFunc(open, func(m wire.Message) bool { return m.Seq > r.position.After }), nil
}

// passTasks counts the tasks that are open behind the cursor as delivered.
func (r *run) passTasks(ctx context.Context) error {
	open, err := r.openTasks(ctx)
	for _, m := range open {
		r.position.Tasks[m.Seq] = leftAt(m.Task)
	}
	return err
}

// deliverTasks delivers the word of each task that has opened behind the cursor, and saves the cursor.
func (r *run) deliverTasks(ctx context.Context) error {
	open, err := r.openTasks(ctx)
	if err != nil || ctx.Err() != nil {
		return err
	}
	maps.DeleteFunc(r.position.Tasks, func(seq int64, left time.Time) bool {
		same := func(m wire.Message) bool { return m.Seq == seq && leftAt(m.Task).Equal(left) }
		return !slices.ContainsFunc(open, same)
	})
	for _, m := range open {
		if _, delivered := r.position.Tasks[m.Seq]; delivered {
			continue
		}
		inbox, err := r.inbox(ctx, wire.InboxQuery{After: m.Seq - 1, Limit: new(1)})
		if inbox == nil {
			return err
		}
		if len(inbox.Items) == 0 || inbox.Items[0].Seq != m.Seq {
			r.position.Tasks[m.Seq] = leftAt(m.Task) // The hand has handled it.
		} else if err := r.deliver(ctx, inbox.Items[0]); err != nil {
			return err
		}
	}
	return saved.Write(r.file, r.position)
}
