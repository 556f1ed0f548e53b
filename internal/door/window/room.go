package window

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/wire"
)

const (
	// rowsAbove and rowsBelow are how many messages surround the one that a channel opens at.
	rowsAbove = 50
	rowsBelow = 100
	// mostRows is the most that one read returns.
	mostRows = 200
	// mostBanners bounds the flags over a channel.
	mostBanners = 20
)

// room is a channel on screen. One that nobody has posted in yet has no ID.
type room struct {
	place
	// Key is what its drafts are kept under: the id that it has or will have, or else its name.
	Key string
	// Former is the archived channel that had the name of one not yet made.
	Former *place
	// NameFree is whether an archived channel's name could start a new one.
	NameFree bool

	Banners      []row
	Rows         []row
	Older, Newer bool
}

// To names the room to the API, in a way that cannot come to mean another.
func (r *room) To() string {
	switch {
	case r.Peer != nil:
		return "@" + r.Peer.ID
	case r.ID == "" || r.Common:
		return r.Name
	}
	return r.ID
}

// Open reports whether the reader can post in the room.
func (r *room) Open() bool { return r.ArchivedAt == nil && (r.Kind != direct || r.Peer != nil) }

// Regular reports whether the room is an ordinary channel in use.
func (r *room) Regular() bool { return r.ID != "" && r.Kind == regular && r.ArchivedAt == nil }

// ReadTo is a seq up to which nothing is unread.
func (r *room) ReadTo() int64 {
	if r.Unread == 0 {
		return r.LastSeq
	}
	return r.ReadSeq
}

func openRoom(ctx context.Context, v *visit, ref string) (*room, error) {
	found, err := v.services.Directory.Channel(ctx, v.caller, ref)
	if fault.Is(err, fault.NotFound) && !handle.IsID(ref) && !strings.HasPrefix(ref, "@") {
		name, err := handle.Channel(ref)
		return v.newRoom(name), err
	}
	if err != nil {
		return nil, err
	}
	r := &room{place: v.place(found.Channel), Key: found.Channel.ID}
	if r.Kind == direct && r.LastSeq == 0 {
		r.ID = ""
	}
	r.NameFree = r.ArchivedAt != nil && !slices.ContainsFunc(v.Channels, func(p place) bool { return p.Name == r.Name })
	if r.NameFree && v.request.URL.Query().Has("new") {
		fresh := v.newRoom(r.Name)
		fresh.Former = &r.place
		return fresh, nil
	}
	return r, nil
}

func (v *visit) newRoom(name string) *room {
	return &room{place: v.place(wire.Channel{Name: name, Kind: regular}), Key: name}
}

func loadChannel(ctx context.Context, v *visit) (any, error) {
	room, err := openRoom(ctx, v, v.request.PathValue("channel"))
	if err != nil {
		return nil, err
	}
	v.Title, v.Key = label(room.Name), room.ID
	if room.Flags > 0 {
		flags, err := v.services.Flags.List(ctx, v.caller, wire.FlagQuery{Channel: room.ID, Limit: new(mostBanners)})
		if err != nil {
			return nil, err
		}
		room.Banners = v.rows(flags.Messages)
	}
	if room.ID == "" || v.Part == partLive {
		return room, nil
	}
	return room, v.fill(ctx, room)
}

// fill gives a room its rows: around the message asked for, else around the first that is new, else at the end.
func (v *visit) fill(ctx context.Context, room *room) error {
	newAfter, err := v.newAfter(ctx, room)
	if err != nil {
		return err
	}
	split := newAfter
	target, _ := strconv.ParseInt(v.Query("at"), 10, 64)
	if target > 0 {
		split = min(target-1, room.LastSeq)
	}
	above, err := v.services.Core.ReadChannel(ctx, v.caller, room.ID,
		board.Position{Before: new(split + 1), Limit: new(rowsAbove)})
	if err != nil {
		return err
	}
	below, err := v.services.Core.ReadChannel(ctx, v.caller, room.ID,
		board.Position{After: &split, Limit: new(rowsBelow)})
	if err != nil {
		return err
	}
	room.Older, room.Newer = above.More, below.More
	room.Rows = v.rows(slices.Concat(above.Messages, below.Messages))
	seeking := !room.Crew && (split <= newAfter || !above.More || above.Messages[0].Seq <= newAfter)
	for i := range room.Rows {
		row := &room.Rows[i]
		row.Target = row.Seq == target
		if seeking && row.Seq > newAfter && !row.Own() {
			row.FirstUnread, seeking = true, false
		}
	}
	return nil
}

// newAfter is the read mark, or with nothing unread the place of a word that the reader has skipped.
func (v *visit) newAfter(ctx context.Context, room *room) (int64, error) {
	waits := slices.ContainsFunc(slices.Concat(v.Channels, v.Threads),
		func(p place) bool { return p.ID == room.ID && p.Waiting > 0 })
	if room.Unread > 0 || !waits {
		return room.ReadTo(), nil
	}
	inbox, err := v.services.Core.Inbox(ctx, v.caller, wire.InboxQuery{Limit: new(mostRows)})
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(inbox.Items, func(w wire.Word) bool { return w.Channel == room.Name }); i >= 0 {
		return inbox.Items[i].Seq - 1, nil
	}
	return room.LastSeq, nil
}
