package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aboard/internal/board/actor"
	"aboard/internal/board/channel"
	"aboard/internal/board/ledger"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/memory"
	"aboard/internal/wire"
)

// BoardsOf lists the boards that a caller is on: an agent's one, or all of a person's.
func (core *Core) BoardsOf(ctx context.Context, c Caller) (boards []wire.Board, err error) {
	_, err = look(ctx, core, c.Quiet(), anyone, func(o *op, _ *wire.Done) error {
		o.unanswered, boards = true, nil
		selves := []*actor.Actor{o.me}
		if c.Human() {
			selves = actor.Of(o.tx, c.person)
		}
		for _, a := range selves {
			boards = append(boards, wire.Board{ID: a.Board, Name: ledger.NameOf(o.tx, a.Board)})
		}
		return nil
	})
	return boards, err
}

// Entries gives a page of general and the board-wide memories, newest first. chat, if set, picks one of the two.
func (core *Core) Entries(ctx context.Context, c Caller, chat *bool, limit int, offset int64) (*wire.Listing[wire.Entry], error) {
	page := &wire.Listing[wire.Entry]{Limit: limit, Offset: offset}
	_, err := look(ctx, core, c.Quiet(), readers, func(o *op, _ *wire.Done) error {
		o.unanswered = true
		feed := o.entryFeed(chat)
		page.Items, page.Total = o.shapeEntries(feed.Page(limit, offset)), feed.Total()
		return nil
	})
	return page, err
}

// AddEntry posts in general if the entry is tagged chat, and otherwise adds a board-wide note.
func (core *Core) AddEntry(ctx context.Context, c Caller, e wire.NewEntry, key string) (*wire.Entry, error) {
	if err := posters(c); err != nil {
		return nil, err
	}
	add := func(o *op) (memory.Item, error) {
		note, err := o.addNote(o.me.ID, "", e.Content, e.Source, e.Tags)
		return memory.Item{Memory: note}, err
	}
	if slices.Contains(e.Tags, wire.TagChat) {
		d, err := chatDraft(e, key)
		if err != nil {
			return nil, err
		}
		add = func(o *op) (memory.Item, error) {
			var posted wire.Posted
			if err := o.post(d, &posted); err != nil {
				return memory.Item{}, err
			}
			return memory.Item{Message: message.Get(o.board, posted.Message.Seq)}, nil
		}
	}
	var entry wire.Entry
	_, err := act(ctx, core, c.Quiet(), posters, func(o *op, _ *wire.Done) error {
		item, err := add(o)
		if err == nil {
			o.unanswered, entry = true, o.shapeEntry(item)
		}
		return err
	})
	return &entry, err
}

func chatDraft(e wire.NewEntry, key string) (*draft, error) {
	if err := memory.CheckLabels(e.Source, e.Tags, e.AllowSecret); err != nil {
		return nil, err
	}
	d, err := newDraft(channel.General, wire.Post{Body: strings.TrimSpace(e.Content), AllowSecret: e.AllowSecret}, key)
	if err != nil {
		return nil, err
	}
	// Nothing is ever shown to a client of this API, so its reply would otherwise answer nothing.
	d.message.Tags, d.answersAll = e.Tags, true
	if e.Source != nil {
		d.message.Source = *e.Source
	}
	return d, nil
}

func (s *scene) entryFeed(chat *bool) memory.Feed {
	feed := memory.Feed{Board: s.board, Memories: chat == nil || !*chat}
	if chat == nil || *chat {
		feed.Channel = channel.Named(s.board, channel.General).ID
	}
	return feed
}

func (s *scene) shapeEntries(items []memory.Item) []wire.Entry {
	entries := make([]wire.Entry, len(items))
	for i, item := range items {
		entries[i] = s.shapeEntry(item)
	}
	return entries
}

func (s *scene) shapeEntry(item memory.Item) wire.Entry {
	if m := item.Message; m != nil {
		entry := wire.Entry{
			ID: m.ID, BoardID: s.board.ID, Seq: m.Seq, Content: m.Body, Tags: m.Tags, IsChat: true,
			Source: new(cmp.Or(m.Source, s.actor(m.Author).Handle)), CreatedAt: db.Time(m.CreatedAt),
		}
		if !slices.Contains(entry.Tags, wire.TagChat) {
			entry.Tags = append(entry.Tags, wire.TagChat)
		}
		return entry
	}
	m := item.Memory
	entry := wire.Entry{ID: m.ID, BoardID: s.board.ID, Seq: m.FirstSeq, Content: m.Text, CreatedAt: db.Time(m.CreatedAt)}
	if m.Kind == wire.KindNote {
		entry.Source, entry.Tags = m.Labels()
		return entry
	}
	entry.Source, entry.Tags = new(s.actor(m.Editor).Handle), []string{m.Kind}
	if m.Kind == wire.KindPage {
		entry.Content = "# " + m.Title + "\n\n" + m.Text
	}
	return entry
}
