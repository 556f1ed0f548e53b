package board

import (
	"context"
	"strconv"
	"strings"

	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// maxActiveChannels stops a program that names a new channel in each post.
const maxActiveChannels = 10_000

// RoomForChannel refuses one more active channel on a board that has too many.
func (tx *Tx) RoomForChannel() error {
	if len(tx.ListChannelNames()) >= maxActiveChannels {
		return fault.New(fault.Conflict,
			"A board has at most %d channels that are not archived. Use one of those, or have an admin archive some.",
			maxActiveChannels)
	}
	return nil
}

// CreateChannel stores a new channel or thread.
func (tx *Tx) CreateChannel(c *store.Channel, by string) {
	tx.SaveChannel(c)
	tx.AddEvent(store.Event{Kind: wire.EventChannelCreated, Actor: by, Channel: c.ID})
	if c.Direct() {
		tx.AutoFollow(c.One, c.ID, tx.Seq())
		tx.AutoFollow(c.Two, c.ID, tx.Seq())
	}
}

// EnsureChannel stores a channel that FindDestination gave, if it is new, and reports whether it was.
// It warns the caller if an archived channel had the name.
func (op *Op) EnsureChannel(c *store.Channel) bool {
	if op.Channel(c.ID) != nil {
		return false
	}
	if old := op.LastChannelNamed(c.Name); old != nil && op.Viewer.Reads {
		kept := []string{"messages"}
		for _, f := range op.Core.Features {
			if f.KeptIn != nil && f.KeptIn(op.Tx, old.ID) != "" {
				kept = append(kept, f.KeptIn(op.Tx, old.ID))
			}
		}
		op.Warn(wire.WarnArchivedName, "This #%s is new. "+
			"An earlier one was archived, and its %s are under the channel id %s.",
			c.Name, strings.Join(kept, " and "), old.ID)
	}
	op.CreateChannel(c, op.Caller.ActorID)
	return true
}

// Send stores a message, and a word for each actor that it addresses. That is all
// that happens for what the board or a webhook writes in someone's name.
func (tx *Tx) Send(m *store.Message, to ...*Addressee) {
	tx.AddMessage(m)
	var group []string
	for _, a := range to {
		if a.hands == nil && a.ID != m.Author {
			group = append(group, a.ID)
		} else {
			tx.AddWord(m, a.ID, a.hands)
		}
	}
	tx.AddGroupWords(m, group)
	for _, f := range tx.Core.Features {
		if f.OnMessage != nil {
			f.OnMessage(tx, m)
		}
	}
}

func (tx *Tx) mayDelete(m *store.Message) bool {
	return m.Author == tx.Viewer.Actor || tx.Actor(tx.Viewer.Actor).Admin()
}

// Delete takes a message's text away, and the message out of every inbox.
func (core *Core) Delete(ctx context.Context, c Caller, ref string) (*wire.OneMessage, error) {
	return Write(ctx, core, c, Posters, func(op *Op, answer *wire.OneMessage) error {
		m, err := op.FindMessage(ref)
		switch {
		case err != nil:
			return err
		case op.Channel(m.Channel).Direct() && !op.Viewer.Threads:
			return c.need(store.ScopeDM)
		case !op.mayDelete(m):
			return fault.New(fault.Forbidden,
				"Only its author or an admin can delete a message. To remove a secret from it, redact that.")
		}
		if seqs := []int64{m.Seq}; !m.Deleted() {
			op.EditMessages(seqs, func() { op.DeleteMessage(m.Seq) })
			op.AddEvent(store.Event{
				Kind: wire.EventMessageDeleted, Actor: c.ActorID, Channel: m.Channel, Messages: seqs,
			})
			for _, f := range op.Core.Features {
				if f.OnDelete != nil {
					f.OnDelete(op, m)
				}
			}
			if m.Author != c.ActorID {
				op.Audit("message.deleted", strconv.FormatInt(m.Seq, 10))
			}
		}
		answer.Message = op.ShapeMessage(op.Message(m.Seq))
		return nil
	})
}
