package window

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/inbox"
	"aboard/internal/wire"
)

const (
	// rowsAbove and rowsBelow are how many messages surround the one that a channel opens at.
	rowsAbove = 50
	rowsBelow = 100
	// maxRows is the most that one read returns.
	maxRows = 200
	// maxBanners bounds the flags over a channel.
	maxBanners = 20
)

// channelView is the data of a channel's page. A channel that nobody has posted in yet has no ID.
type channelView struct {
	channelItem
	// Key is what its drafts are kept under: the id that it has or will have, or else its name.
	Key string
	// Former is the archived channel that had the name of one not yet made.
	Former *channelItem
	// NameFree is whether an archived channel's name could start a new one.
	NameFree bool

	Banners      []row
	Rows         []row
	Older, Newer bool
}

// To returns a reference for API calls that cannot later resolve to another channel.
func (r *channelView) To() string {
	switch {
	case r.Peer != nil:
		return "@" + r.Peer.ID
	case r.ID == "" || r.Common:
		return r.Name
	}
	return r.ID
}

// Open reports whether the reader can post in the channel.
func (r *channelView) Open() bool { return r.ArchivedAt == nil && (r.Kind != direct || r.Peer != nil) }

// Regular reports whether this is an ordinary channel in use.
func (r *channelView) Regular() bool { return r.ID != "" && r.Kind == regular && r.ArchivedAt == nil }

// ReadTo is a seq up to which nothing is unread.
func (r *channelView) ReadTo() int64 {
	if r.Unread == 0 {
		return r.LastSeq
	}
	return r.ReadSeq
}

func loadChannelView(ctx context.Context, v *pageContext, ref string) (*channelView, error) {
	found, err := v.services.Directory.Channel(ctx, v.caller, ref)
	if fault.Is(err, fault.NotFound) && !handle.IsID(ref) && !strings.HasPrefix(ref, "@") {
		name, err := handle.Channel(ref)
		return v.newChannelView(name), err
	}
	if err != nil {
		return nil, err
	}
	r := &channelView{channelItem: v.channelItem(found.Channel), Key: found.Channel.ID}
	if r.Kind == direct && r.LastSeq == 0 {
		r.ID = ""
	}
	r.NameFree = r.ArchivedAt != nil &&
		!slices.ContainsFunc(v.Channels, func(p channelItem) bool { return p.Name == r.Name })
	if r.NameFree && v.request.URL.Query().Has("new") {
		fresh := v.newChannelView(r.Name)
		fresh.Former = &r.channelItem
		return fresh, nil
	}
	return r, nil
}

func (v *pageContext) newChannelView(name string) *channelView {
	return &channelView{channelItem: v.channelItem(wire.Channel{Name: name, Kind: regular}), Key: name}
}

func loadChannel(ctx context.Context, v *pageContext) (any, error) {
	view, err := loadChannelView(ctx, v, v.request.PathValue("channel"))
	if err != nil {
		return nil, err
	}
	v.Title, v.Key = label(view.Name), view.ID
	if view.Flags > 0 {
		flags, err := v.services.Flags.List(ctx, v.caller, wire.FlagQuery{Channel: view.ID, Limit: new(maxBanners)})
		if err != nil {
			return nil, err
		}
		view.Banners = v.rows(flags.Messages)
	}
	if view.ID == "" || v.Part == partLive {
		return view, nil
	}
	return view, v.loadRows(ctx, view)
}

// loadRows loads the messages around the one asked for, else around the first unread one, else the last ones.
func (v *pageContext) loadRows(ctx context.Context, view *channelView) error {
	newAfter, err := v.newAfter(ctx, view)
	if err != nil {
		return err
	}
	split := newAfter
	target, _ := strconv.ParseInt(v.Query("at"), 10, 64)
	if target > 0 {
		split = min(target-1, view.LastSeq)
	}
	above, err := v.services.Inbox.ReadChannel(ctx, v.caller, view.ID,
		inbox.Position{Before: new(split + 1), Limit: new(rowsAbove)})
	if err != nil {
		return err
	}
	below, err := v.services.Inbox.ReadChannel(ctx, v.caller, view.ID,
		inbox.Position{After: &split, Limit: new(rowsBelow)})
	if err != nil {
		return err
	}
	view.Older, view.Newer = above.More, below.More
	view.Rows = v.rows(slices.Concat(above.Messages, below.Messages))
	seeking := !view.Crew && (split <= newAfter || !above.More || above.Messages[0].Seq <= newAfter)
	for i := range view.Rows {
		row := &view.Rows[i]
		row.Target = row.Seq == target
		if seeking && row.Seq > newAfter && !row.Own() {
			row.FirstUnread, seeking = true, false
		}
	}
	return addClosings(ctx, v.services.Inbox, v.caller, view.Rows)
}

// newAfter returns the seq after which messages count as new: the read mark or, with nothing unread, the seq before a
// word that the reader has skipped.
func (v *pageContext) newAfter(ctx context.Context, view *channelView) (int64, error) {
	waits := slices.ContainsFunc(slices.Concat(v.Channels, v.Threads),
		func(p channelItem) bool { return p.ID == view.ID && p.Waiting > 0 })
	if view.Unread > 0 || !waits {
		return view.ReadTo(), nil
	}
	inbox, err := v.services.Inbox.List(ctx, v.caller, wire.InboxQuery{Limit: new(maxRows)})
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(inbox.Items, func(w wire.Word) bool { return w.Channel == view.Name }); i >= 0 {
		return inbox.Items[i].Seq - 1, nil
	}
	return view.LastSeq, nil
}
