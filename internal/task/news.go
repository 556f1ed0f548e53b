package task

import (
	"cmp"
	"slices"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/markup"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	// maxStepped is how many of the latest changes a hand's steps are drawn from.
	maxStepped = 1000
	// maxReady and maxOther bound one answer's steps. A hand needs only to know that there is something to take.
	maxReady = 10
	maxOther = 50
	// mapLines is how many tasks a map is offered.
	mapLines      = 40
	previewLength = 90
)

// steps gives the news of tasks for an agent's hand, from each task's present state.
func steps(op *board.Op, told store.Cursors) (all []wire.Step, more int) {
	isOffered, counts := offered(op), map[bool]int{}
	for _, t := range db.All[task](op.DB, selectTasks+`step_seq > 0 AND step_seq > $2 ORDER BY step_seq DESC LIMIT $3`,
		op.BoardID, min(told.ToldSeq, told.ToldDMSeq), maxStepped) {
		c, after := op.Channel(t.Channel), told.ToldSeq
		if c.Direct() {
			after = told.ToldDMSeq
		}
		if !op.Viewer.Sees(c) {
			continue
		}
		for _, step := range t.steps(op, after, !c.Archived() && isOffered(&t.entry)) {
			ready := step.Kind == wire.StepReady
			if counts[ready]++; ready && counts[ready] > maxReady || counts[ready] > maxOther {
				more++
			} else {
				all = append(all, step)
			}
		}
	}
	quote(op, all)
	return all, more
}

func (t *task) steps(op *board.Op, after int64, isOffered bool) (all []wire.Step) {
	me, mine := op.Caller.ActorID, t.ChangedBy == op.Caller.HandID
	lost := slices.IndexFunc(t.LostBy, func(l loss) bool { return l.Hand == op.Caller.HandID && l.Seq > after })
	switch {
	case t.State == wire.TaskDone && t.DoneSeq > after && !mine && (t.Author == me || lost >= 0):
		return []wire.Step{{Kind: wire.StepDone, Task: t.Seq, Seq: t.DoneSeq, Quotes: t.DoneIn}}
	case lost >= 0:
		all = append(all, wire.Step{
			Kind: wire.StepExpired, From: op.Caller.Handle, Hand: op.HandName, Task: t.Seq, Seq: t.LostBy[lost].Seq,
		})
	case t.LeftSeq > after && t.DoneSeq == 0 && t.Last.At != 0:
		a := op.Actor(t.Last.Actor)
		if !t.callerHadLast(op) && (t.Author == me || isOffered || op.InProject(a)) {
			all = append(all, wire.Step{
				Kind: wire.StepLeft, From: a.Handle, Human: a.Human(), Hand: t.Last.Hand, Text: t.Last.Status,
				Task: t.Seq, Seq: t.LeftSeq,
			})
		}
	}
	if t.State == wire.TaskOpen && t.ReadySeq > after && isOffered && !mine &&
		(len(t.For) == 0 || !op.MessageLeftToSibling(t.Seq)) {
		all = append(all, wire.Step{Kind: wire.StepReady, Task: t.Seq, Seq: t.ReadySeq, Quotes: t.Seq})
	}
	return all
}

// quote gives each step that quotes a message its author, and the start of its text.
func quote(op *board.Op, all []wire.Step) {
	var seqs []int64
	for _, step := range all {
		if step.Quotes != 0 {
			seqs = append(seqs, step.Quotes)
		}
	}
	for _, m := range op.ListMessages(seqs) {
		preview := op.ShapePreview(m)
		for i := range all {
			if step := &all[i]; step.Quotes == m.Seq {
				step.From, step.Human, step.Hand, step.Text = preview.From, preview.Human, m.HandName, preview.Preview
			}
		}
	}
}

// mapTasks offers the unfinished tasks of the caller and its project, those that it can act on first.
func mapTasks(op *board.Op, m *wire.Map) []*board.MapSection {
	isOffered := offered(op)
	home, _ := op.ProjectChannel(op.Me().Project)
	inProject := func(id string) bool { return id != "" && op.InProject(op.Actor(id)) }
	entries := listUnfinished(op.Tx, func(e *entry) bool {
		return e.isListed(op) && (home != nil && e.Channel == home.ID || isOffered(e) ||
			inProject(e.Author) || inProject(e.Taker) || slices.ContainsFunc(e.For, inProject))
	})
	rank := func(e *entry) int {
		return slices.Index([]bool{
			e.Hand == op.Caller.HandID,
			e.State == wire.TaskOpen && e.Last.At != 0 && isOffered(e),
			e.State == wire.TaskOpen && e.isFor(op.Caller.ActorID),
			e.State == wire.TaskOpen && isOffered(e),
			e.State != wire.TaskPending,
			true,
		}, true)
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(rank(a), rank(b)) })
	var lines []wire.TaskLine
	for _, message := range messagesOf(op, entries[:min(len(entries), mapLines)]) {
		lines = append(lines, Line(message))
	}
	return []*board.MapSection{board.NewMapSection("tasks", &m.Tasks, lines, len(entries)-len(lines))}
}

// Line gives a task's message in short.
func Line(m wire.Message) wire.TaskLine {
	line := wire.TaskLine{
		Seq: m.Seq, Channel: m.Channel, From: m.From, Human: m.Human,
		Preview: markup.Preview(*m.Body, previewLength), Task: *m.Task,
	}
	if line.Last != nil && line.State != wire.TaskOpen && line.State != wire.TaskPending {
		line.Last = nil
	} else if line.Last != nil {
		line.Last = new(*line.Last)
		line.Last.Note = markup.Preview(line.Last.Note, previewLength)
	}
	return line
}
