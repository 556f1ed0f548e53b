package board

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aboard/internal/board/channel"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// maxFlagsNamed bounds the flags that a map or a warning lists.
const maxFlagsNamed = 10

// settleFlags closes the flags that a post answers, warns of those that it leaves open, and raises its own.
func (o *op) settleFlags(m, cited *message.Message, to *audience, done bool) {
	switch {
	case cited != nil:
		o.settleCited(m, cited, to, done)
	case o.me.Human():
		o.settleUncited(m, to)
	}
	if !o.me.Human() && !o.caller.quiet {
		o.remindOfFlags(m.Channel)
	}
	if m.Flagged {
		message.Raise(o.board, m)
	}
}

func (o *op) settleCited(m, cited *message.Message, to *audience, done bool) {
	open, author := message.FlagOpen(o.board, cited), o.actor(cited.Author)
	answered := o.me.Human() && to.byID[author.ID] != nil
	switch {
	case open && (answered || done && author.ID == o.me.ID):
		o.closeFlag(cited.Seq, m)
	case open && author.ID != o.me.ID && (done || o.me.Human()):
		o.warn(wire.WarnFlagOpen, "The flag on %d is still open. It closes when a person's reply tags @%s, "+
			"or when that agent replies with done.", cited.Seq, author.Handle)
	case answered && cited.Answer == 0:
		message.SetAnswer(o.board, cited.Seq, m.Seq)
	}
}

// settleUncited closes a flag of each actor that a person named, if only one can be meant.
func (o *op) settleUncited(m *message.Message, to *audience) {
	for _, a := range to.list {
		if !a.byName {
			continue
		}
		hands := a.typedHands
		if hands == nil {
			hands = []string{""}
		}
		for _, name := range hands {
			fitting := message.FlagsWhere(o.board, func(f *message.Flag) bool {
				return f.Channel == m.Channel && f.Author == a.id && (name == "" || f.HandName == name)
			})
			if len(fitting) == 1 {
				o.closeFlag(fitting[0].Seq, m)
			} else if len(fitting) > 1 && len(o.warnings) < maxTagWarnings {
				o.warn(wire.WarnFlagOpen, "@%s has %d open flags here (%s), so this closed none. Reply to the one that you mean.",
					o.actor(a.id).Handle, len(fitting), nameFlags(fitting))
			}
		}
	}
}

func (s *scene) closeFlag(seq int64, answer *message.Message) {
	message.Lower(s.board, func(f *message.Flag) bool { return f.Seq == seq })
	message.SetAnswer(s.board, seq, answer.Seq)
}

// remindOfFlags warns a hand, once for each, of the flags that it has left open in a channel.
func (o *op) remindOfFlags(channel string) {
	left := message.FlagsWhere(o.board, func(f *message.Flag) bool {
		return f.Channel == channel && f.Hand == o.hand.ID && !f.Warned
	})
	if len(left) > 0 {
		o.warn(wire.WarnFlagOpen, "Your flag on %s is still open. If you no longer need an answer, reply to it with done: true.",
			nameFlags(left))
		message.MarkWarned(o.board, left)
	}
}

func nameFlags(flags []*message.Flag) string {
	var names []string
	for _, f := range flags[:min(len(flags), maxFlagsNamed)] {
		names = append(names, fmt.Sprint(f.Seq))
	}
	if len(flags) > maxFlagsNamed {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

// ownFlags returns the oldest of the caller's open flags, and how many more it has.
func (o *op) ownFlags() (previews []wire.Preview, more int) {
	seqs := message.Seqs(message.FlagsWhere(o.board, func(f *message.Flag) bool {
		return f.Author == o.me.ID && o.viewer.Sees(o.channel(f.Channel))
	}))
	for _, m := range message.Among(o.board, seqs[:min(len(seqs), maxFlagsNamed)]) {
		previews = append(previews, o.shapePreview(m))
	}
	return previews, len(seqs) - len(previews)
}

// Flags gives a page of the messages with an open flag, oldest first.
func (core *Core) Flags(ctx context.Context, c Caller, q wire.FlagQuery) (*wire.Messages, error) {
	return look(ctx, core, c, readers, func(o *op, list *wire.Messages) error { return o.listFlags(q, list) })
}

func (o *op) listFlags(q wire.FlagQuery, list *wire.Messages) error {
	limit, err := pageSize(q.Limit, maxPage)
	if err != nil {
		return err
	}
	if q.After < 0 {
		return fault.New(fault.Invalid, "after must be a message's seq.")
	}
	var only *channel.Channel
	if q.Channel != "" {
		if only, err = o.readChannel(q.Channel); err != nil {
			return err
		}
	}
	seqs := message.Seqs(message.FlagsWhere(o.board, func(f *message.Flag) bool {
		return f.Seq > q.After && (only == nil || f.Channel == only.ID) && o.viewer.Sees(o.channel(f.Channel))
	}))
	messages := message.Among(o.board, seqs[:min(len(seqs), limit)])
	o.carry(messages)
	list.Messages, list.More = o.shapeMessages(messages), len(seqs) > limit
	return nil
}

// DismissFlag closes a message's flag, and gives the first page of those that are left. The answer, if one is named,
// is what the caller wrote to its author elsewhere: nobody can reply to a question in a crew thread.
func (core *Core) DismissFlag(ctx context.Context, c Caller, ref, answer string) (*wire.Messages, error) {
	return act(ctx, core, c, people, func(o *op, list *wire.Messages) error {
		m, err := o.findMessage(ref)
		if err != nil {
			return err
		}
		answered := answer != "" && m.Answer == 0
		if answered {
			given, err := o.findMessage(answer)
			toAuthor := func(w *inbox.Word) bool { return w.Actor == m.Author }
			if err != nil || given.Author != o.me.ID || given.Seq < m.Seq || !slices.ContainsFunc(inbox.Of(o.board, given.Seq), toAuthor) {
				return fault.New(fault.Invalid, "answer must be a later message of yours that addresses @%s.", o.actor(m.Author).Handle)
			}
			message.SetAnswer(o.board, m.Seq, given.Seq)
		}
		if message.Lower(o.board, func(f *message.Flag) bool { return f.Seq == m.Seq }) || answered {
			o.signal(flagDismissed, "", strconv.FormatInt(m.Seq, 10))
		}
		return o.listFlags(wire.FlagQuery{}, list)
	})
}
