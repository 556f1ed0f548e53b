package window

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"aboard/internal/door"
	"aboard/internal/handle"
	"aboard/internal/inbox"
	"aboard/internal/input"
	"aboard/internal/wire"
)

// rowItems is what a message reserves, since its HTML can be several times as large as its JSON.
const rowItems = 4

func messagePages() []page {
	return []page{
		{path: "/{$}", load: home},
		{path: "/c/{channel}", template: "channel", load: loadChannel, live: true, long: true},
		{path: "/m/{message}", load: findMessage},
		{path: "/needs", title: "Needs you", template: "needs", load: loadNeeds, live: true, long: true},
		{path: "/channels", title: "Channels", template: "channels", load: loadChannels, live: true},
	}
}

func home(_ context.Context, v *pageContext) (any, error) {
	if v.Admin && len(v.Agents) == 0 {
		return redirect("/connect"), nil
	}
	// Agents talk in their projects' channels, so general is often empty while much is going on.
	start := channelItem{Path: "/c/" + general}
	for _, p := range v.Channels {
		if p.Name == general && p.LastSeq > 0 {
			return redirect(p.Path), nil
		}
		if !p.Muted && p.LastSeq > start.LastSeq {
			start = p
		}
	}
	return redirect(start.Path), nil
}

func findMessage(ctx context.Context, v *pageContext) (any, error) {
	found, err := v.services.Inbox.Message(ctx, v.caller, v.request.PathValue("message"))
	if err != nil {
		return nil, err
	}
	view, err := loadChannelView(ctx, v, found.Message.ChannelID)
	if err != nil {
		return nil, err
	}
	to := fmt.Sprintf("%s?at=%d", view.Path, found.Message.Seq)
	if v.request.URL.Query().Has("reply") {
		to += "&reply"
	}
	return redirect(to), nil
}

// messages renders more rows for a transcript that is already on screen.
func (win *window) messages(w http.ResponseWriter, r *http.Request) {
	rows, more, err := win.rows(r)
	if err != nil {
		door.WriteProblem(w, r, err)
		return
	}
	win.write(w, r, http.StatusOK, "run", object("Rows", rows, "More", more))
}

func (win *window) rows(r *http.Request) (rows []row, more bool, err error) {
	ctx, query := r.Context(), r.URL.Query()
	caller, err := win.authenticate(r)
	if err != nil {
		return nil, false, err
	}
	var position inbox.Position
	if seq, err := strconv.ParseInt(query.Get("before"), 10, 64); err == nil {
		position.Before = &seq
	}
	if seq, err := strconv.ParseInt(query.Get("after"), 10, 64); err == nil {
		position.After = &seq
	}
	if limit, err := strconv.Atoi(query.Get("limit")); err == nil {
		position.Limit = &limit
	}
	size, _ := input.PageSize(position.Limit, input.DefaultPage) // The read refuses a bad limit.
	if err := door.Reserve(r, caller.ActorID, size*rowItems); err != nil {
		return nil, false, err
	}
	page, err := win.services.Inbox.ReadChannel(ctx, caller, r.PathValue("channel"), position)
	if err != nil || len(page.Messages) == 0 {
		return nil, false, err
	}
	reader, err := loadReader(ctx, win.services, caller)
	if err != nil {
		return nil, false, err
	}
	rows = reader.rows(page.Messages)
	return rows, page.More, addClosings(ctx, win.services.Inbox, caller, rows)
}

// view records which channel a tab is showing.
func (win *window) view(w http.ResponseWriter, r *http.Request) {
	var seen struct {
		Tab     string `json:"tab"`
		Channel string `json:"channel"`
	}
	caller, err := win.authenticate(r)
	if err == nil {
		err = door.ReadJSON(w, r, &seen)
	}
	if err == nil {
		err = win.services.Streams.SetTabChannel(r.Context(), caller, seen.Tab, seen.Channel)
	}
	if err != nil {
		door.WriteProblem(w, r, err)
		return
	}
	door.WriteJSON(w, r, http.StatusOK, wire.OK{OK: true})
}

// needs is all that waits for a person, across the board. A message is only in the first list that it fits.
type needs struct {
	Flags, Left, Words             []row
	MoreFlags, MoreLeft, MoreWords bool
}

// WordSeqs lists the words on the page.
func (n needs) WordSeqs() (seqs []int64) {
	for _, w := range n.Words {
		seqs = append(seqs, w.Seq)
	}
	return seqs
}

func loadNeeds(ctx context.Context, v *pageContext) (any, error) {
	flags, err := v.services.Flags.List(ctx, v.caller, wire.FlagQuery{For: wire.FlagsForMe, Limit: new(itemsPerPage)})
	if err != nil {
		return nil, err
	}
	words, err := v.services.Directory.Words(ctx, v.caller, itemsPerPage)
	if err != nil {
		return nil, err
	}
	tasks, err := v.services.Tasks.Work(ctx, v.caller, new(int64(math.MaxInt64)), itemsPerPage)
	if err != nil {
		return nil, err
	}
	listed := map[int64]bool{}
	unlisted := func(messages []wire.Message) []row {
		rows := v.rows(slices.DeleteFunc(messages, func(m wire.Message) bool { return listed[m.Seq] }))
		for _, r := range rows {
			listed[r.Seq] = true
		}
		return rows
	}
	return needs{
		Flags: unlisted(flags.Messages), Left: unlisted(tasks.Left.Tasks), Words: unlisted(words.Messages),
		MoreFlags: flags.More, MoreLeft: tasks.Left.More, MoreWords: words.More,
	}, nil
}

// loadChannels lists the archived channels, or opens the channel that is named.
func loadChannels(ctx context.Context, v *pageContext) (any, error) {
	typed := v.Query("name")
	if typed == "" {
		return v.archived(ctx)
	}
	name, err := handle.Channel(typed)
	if err != nil {
		return nil, err
	}
	if view, err := loadChannelView(ctx, v, name); err != nil || view.NameFree {
		return redirect("/c/" + name + "?new"), err
	}
	return redirect("/c/" + name), nil
}

func (v *pageContext) archived(ctx context.Context) ([]channelItem, error) {
	list, err := v.services.Directory.Channels(ctx, v.caller, true)
	if err != nil {
		return nil, err
	}
	archived := slices.DeleteFunc(list.Channels, func(c wire.Channel) bool { return c.ArchivedAt == nil })
	return v.channelItems(archived, ""), nil
}
