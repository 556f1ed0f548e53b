package render

import (
	"fmt"
	"strings"

	"aboard/internal/markup"
	"aboard/internal/wire"
)

const previewLength = 120

// seqs lists messages by their numbers.
func seqs(numbers ...int64) string {
	list := make([]string, len(numbers))
	for i, seq := range numbers {
		list[i] = fmt.Sprintf("[%d]", seq)
	}
	return strings.Join(list, " ")
}

// taskState formats the state of a message that is a task, for its heading.
func taskState(t *wire.Task) string {
	if t == nil {
		return ""
	}
	state := Join("task", t.State,
		If(t.By != "", "by "+Who(t.By, t.Hand, false)),
		If(t.DoneBy != "", "by @"+t.DoneBy), If(t.DoneIn != 0, "in "+seqs(t.DoneIn)))
	if t.State == wire.TaskDone {
		return aside(state)
	}
	return aside(state,
		If(len(t.For) > 0, "for @"+strings.Join(t.For, " or @")),
		If(len(t.Needs) > 0, "needs "+seqs(t.Needs...)),
		lastHand(t.Last))
}

func lastHand(last *wire.LastHand) string {
	if last == nil {
		return ""
	}
	return joinNonEmpty(", ", []string{
		Join("left", Time(last.At), "by", Who(last.By, last.Hand, false), quoted("at", last.Where.String())),
		quoted("status", last.Status),
		quoted("note", last.Note),
	})
}

// TaskLine formats a task on one line.
func TaskLine(t wire.TaskLine) string {
	return Join(seqs(t.Seq), ChannelName(t.Channel), Who(t.From, "", t.Human), taskState(&t.Task), "|", t.Preview)
}

// TaskInShort formats a task's message on one line.
func TaskInShort(m wire.Message) string {
	if m.Body == nil || m.Task == nil {
		return Message(m)
	}
	return TaskLine(wire.TaskLine{
		Seq: m.Seq, Channel: m.Channel, From: m.From, Human: m.Human,
		Preview: markup.Preview(*m.Body, previewLength), Task: *m.Task,
	})
}

// taskStep formats a step that is about a task.
func taskStep(s wire.Step) string {
	task, who, text := "Task "+seqs(s.Task), Who(s.From, s.Hand, s.Human), If(s.Text != "", "| "+s.Text)
	switch s.Kind {
	case wire.StepReady:
		return Join(task, "is ready to take, from", who, text)
	case wire.StepExpired:
		return task + " is no longer yours. Take it again if you are still working on it."
	case wire.StepLeft:
		return Join(task, "was left unfinished by", who, text)
	}
	return Join(task, "is", s.Kind+", by", who, text)
}
