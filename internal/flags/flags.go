// Package flags is the rules of questions to a person: a post raises a flag, and an answer or a dismissal closes it.
// A flag also closes with its message, its channel or its agent, wherever those are ended.
package flags

import (
	"context"
	"slices"
	"strconv"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// maxNamed bounds the flags that a map or a warning lists.
const maxNamed = 10

// Service has the package's operations.
type Service struct{ core *board.Core }

// New returns the service.
func New(core *board.Core) *Service { return &Service{core} }

// Feature is the package's part in the kernel's work.
func (*Service) Feature() board.Feature {
	return board.Feature{Name: "flags", OnPost: onPost, OnRemove: onRemove, Map: mapFlags}
}

// visible lists the open flags that match and that the caller may see.
func visible(op *board.Op, match func(store.Flag) bool) []int64 {
	return store.FlagSeqs(op.ListFlags(func(f store.Flag) bool { return match(f) && op.Sees(f.Channel) }))
}

// Split divides the open flags that the caller may see into those that wait for the caller first, and the rest.
// An agent's flag waits for its own human, and for whoever it addresses. A person's waits for every person.
func Split(op *board.Op) (mine, others []*store.Flag) {
	all := op.ListFlags(func(f store.Flag) bool { return op.Sees(f.Channel) })
	me := op.Caller.ActorID
	forMe := func(f *store.Flag) bool {
		author := op.Actor(f.Author)
		return op.Caller.Human() && (author.Human() || author.Sponsor == me)
	}
	var addressed []int64
	if rest := slices.DeleteFunc(slices.Clone(all), forMe); len(rest) > 0 {
		addressed = slices.Sorted(slices.Values(op.AddressedAmong(me, store.FlagSeqs(rest))))
	}
	for _, f := range all {
		if _, toMe := slices.BinarySearch(addressed, f.Seq); toMe || forMe(f) {
			mine = append(mine, f)
		} else {
			others = append(others, f)
		}
	}
	return mine, others
}

// waitingFor lists the open flags that the caller may see: all of them, or one side of Split.
func waitingFor(op *board.Op, whom string) ([]*store.Flag, error) {
	if whom == "" {
		return op.ListFlags(func(f store.Flag) bool { return op.Sees(f.Channel) }), nil
	}
	switch mine, others := Split(op); whom {
	case wire.FlagsForMe:
		return mine, nil
	case wire.FlagsForOthers:
		return others, nil
	}
	return nil, fault.New(fault.Invalid, "for must be me or others.")
}

func onRemove(op *board.Op, r *board.Removal) {
	r.AddCount(len(visible(op, func(f store.Flag) bool {
		return r.Channel != nil && f.Channel == r.Channel.ID ||
			r.Actor != nil && !r.Actor.Human() && f.Author == r.Actor.ID
	})), "open flag")
}

// mapFlags offers the oldest of the caller's own open flags.
func mapFlags(op *board.Op, m *wire.Map) []*board.MapSection {
	seqs := visible(op, func(f store.Flag) bool { return f.Author == op.Caller.ActorID })
	var previews []wire.Preview
	for _, flagged := range op.ListMessages(seqs[:min(len(seqs), maxNamed)]) {
		previews = append(previews, op.ShapePreview(flagged))
	}
	return []*board.MapSection{board.NewMapSection("flags", &m.Flags, previews, len(seqs)-len(previews))}
}

// List gives a page of the messages with an open flag, oldest first.
func (s *Service) List(ctx context.Context, c board.Caller, q wire.FlagQuery) (*wire.Messages, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, page *wire.Messages) error {
		return list(op, q, page)
	})
}

func list(op *board.Op, q wire.FlagQuery, page *wire.Messages) error {
	limit, err := input.PageSize(q.Limit, input.MaxPage)
	if err != nil {
		return err
	}
	if q.After < 0 {
		return fault.New(fault.Invalid, "after must be a message's seq.")
	}
	var only *store.Channel
	if q.Channel != "" {
		only, err = op.FindReadable(q.Channel)
		if err != nil {
			return err
		}
	}
	open, err := waitingFor(op, q.For)
	if err != nil {
		return err
	}
	seqs := store.FlagSeqs(slices.DeleteFunc(open,
		func(f *store.Flag) bool { return f.Seq <= q.After || only != nil && f.Channel != only.ID }))
	messages := op.ListMessages(seqs[:min(len(seqs), limit)])
	op.Carry(messages...)
	page.Messages, page.More = op.ShapeMessages(messages), len(seqs) > limit
	return nil
}

// Dismiss closes a message's flag, and gives the first page of those that are left. The answer, if one is named,
// is what the caller wrote to its author elsewhere: nobody can reply to a question in a crew thread.
func (s *Service) Dismiss(ctx context.Context, c board.Caller, ref, answer string) (*wire.Messages, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, page *wire.Messages) error {
		m, err := op.FindMessage(ref)
		if err != nil {
			return err
		}
		answered := answer != "" && m.Answer == 0
		if answered {
			given, err := op.FindMessage(answer)
			toAuthor := func(w *store.Word) bool { return w.Actor == m.Author }
			if err != nil || given.Author != c.ActorID || given.Seq < m.Seq ||
				!slices.ContainsFunc(op.ListWords(given.Seq), toAuthor) {
				return fault.New(fault.Invalid,
					"answer must be a later message of yours that addresses @%s.", op.Actor(m.Author).Handle)
			}
			op.SetAnswer(m.Seq, given.Seq)
		}
		closed := op.CloseFlags(func(f store.Flag) bool { return f.Seq == m.Seq })
		if closed || answered {
			op.Publish(pubsub.FlagDismissed, "", strconv.FormatInt(m.Seq, 10))
		}
		return list(op, wire.FlagQuery{}, page)
	})
}
