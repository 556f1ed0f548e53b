package window

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"aboard/internal/fault"
	"aboard/internal/task"
)

const (
	tasksPerPage = 50
	// maxOffset is past the end of any list of unfinished tasks.
	maxOffset = 10_000
	// maxLookups bounds the needed tasks that are read because they are not on the page.
	maxLookups = 200
)

func workPages() []page {
	return []page{{path: "/work", title: "Work", template: "work", load: loadWork, live: true, long: true}}
}

// work is the data of the Work page.
type work struct {
	Lists []taskList
	// Only is whether the page is one list, and not the start of each.
	Only bool
	// Earlier is whether the reader has seen done tasks on an earlier visit.
	Earlier bool
	// SomeSeen is whether the reader's mark has passed the start of the done tasks on the page.
	SomeSeen bool
	// UpTo is where that mark goes once those tasks have been on screen, or 0 if it stays.
	UpTo int64
}

// taskList is a page of the tasks of one kind.
type taskList struct {
	Name, Title, Note string
	Rows              []row
	// Previous and Next are URLs, or "" at an end.
	Previous, Next string
}

// Empty reports whether the page has no task.
func (w work) Empty() bool {
	return !slices.ContainsFunc(w.Lists, func(l taskList) bool { return len(l.Rows) > 0 })
}

// loadWork shows the start of every list, or with the parameter "list" a page of one.
func loadWork(ctx context.Context, v *pageContext) (any, error) {
	unseen, err := v.services.Tasks.Work(ctx, v.caller, nil, 1)
	if err != nil {
		return nil, err
	}
	mark, only := unseen.Since, v.Query("list")
	since, err := strconv.ParseInt(v.Query("since"), 10, 64)
	if err != nil {
		// The address keeps the mark as it was on arrival, so that done tasks stay on the page once they are seen.
		return redirect(v.With("since", fmt.Sprint(mark))), nil //nolint:nilerr // The parameter is optional.
	}
	from, _ := strconv.Atoi(v.Query("from"))
	if only == "" || only == "done" || from < 0 || from > maxOffset {
		from = 0
	}
	found, err := v.services.Tasks.Work(ctx, v.caller, &since, from+tasksPerPage)
	if err != nil {
		return nil, err
	}

	w := work{Lists: v.taskLists(found, only, from), Only: only != "", Earlier: since > 0, SomeSeen: mark > since}
	if w.Lists == nil {
		return nil, fault.New(fault.NotFound, "There is no such list of tasks.")
	}
	// A page that starts past the mark has skipped tasks that are still unseen.
	if since <= mark && mark < found.UpTo {
		w.UpTo = found.UpTo
	}
	if err := v.addNeededStates(ctx, w.Lists); err != nil {
		return nil, err
	}
	return w, addClosings(ctx, v.services.Inbox, v.caller, w.Lists[0].Rows)
}

func (v *pageContext) taskLists(found *task.Work, only string, from int) (lists []taskList) {
	add := func(group task.Group, name, title, note string) {
		if only != "" && only != name {
			return
		}
		address := func(since int64, from int) string {
			return fmt.Sprintf("/work?list=%s&since=%d&from=%d", name, since, from)
		}
		l := taskList{Name: name, Title: title, Note: note, Rows: v.rows(group.Tasks[min(from, len(group.Tasks)):])}
		switch {
		case group.More && name == "done":
			l.Next = address(found.UpTo, 0)
		case group.More:
			l.Next = address(found.Since, from+tasksPerPage)
		}
		if from > 0 {
			l.Previous = address(found.Since, max(0, from-tasksPerPage))
		}
		for i := range l.Rows {
			l.Rows[i].Taker = v.takerOf(l.Rows[i].Task)
		}
		lists = append(lists, l)
	}
	add(found.Done, "done", "Done", "since you last looked")
	add(found.Left, "left", "Left", "unfinished, and nobody has them now")
	add(found.Taken, "taken", "Taken", "")
	add(found.Open, "open", "Open", "ready to be taken")
	add(found.Pending, "pending", "Pending", "until the tasks that they need are done")
	return lists
}

// addNeededStates tells each row what has become of the tasks that it needs.
func (v *pageContext) addNeededStates(ctx context.Context, lists []taskList) error {
	states := map[int64]string{}
	var needed []int64
	for _, l := range slices.Backward(lists) { // Those of pending tasks matter most.
		for i, r := range l.Rows {
			l.Rows[i].States, states[r.Seq] = states, l.Name
			needed = append(needed, r.Task.Needs...)
		}
	}
	limit := len(states) + maxLookups
	for _, seq := range needed {
		if _, known := states[seq]; known || len(states) == limit {
			continue
		}
		found, err := v.services.Inbox.Message(ctx, v.caller, strconv.FormatInt(seq, 10))
		switch {
		case fault.Is(err, fault.NotFound):
			states[seq] = "private"
		case err != nil:
			return err
		case found.Message.Task == nil:
			states[seq] = "deleted"
		default:
			states[seq] = found.Message.Task.State
		}
	}
	return nil
}
