package board

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/input"
	"aboard/internal/markup"
	"aboard/internal/secret"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// maxListedActors bounds each list in the answer to a post.
const maxListedActors = 100

// FilesOnly is the body of a post that has files and no text.
const FilesOnly = "(attached)"

// Draft is a post that has been checked and parsed, which is done before it enters the writer.
type Draft struct {
	// Message has its text. Set its Source and Tags to label it.
	Message store.Message
	// AnswersAll has it answer every earlier word in its channel, shown or not.
	AnswersAll bool

	to, key string
	request wire.Post
	tags    []markup.Tag
}

// NewDraft checks a post to a channel or a thread. key is its Idempotency-Key, or "".
func NewDraft(to string, p wire.Post, key string) (*Draft, error) {
	if err := input.IdempotencyKey(key); err != nil {
		return nil, err
	}
	if len(p.Files) > 0 && strings.TrimSpace(p.Body) == "" {
		p.Body = FilesOnly
	}
	m, err := input.CheckMessage(p.Body, p.Metadata, p.AllowSecret)
	if err != nil {
		return nil, err
	}
	if p.Closes() && p.ReplyTo == "" {
		return nil, fault.New(fault.Invalid,
			"done closes the task or the flag that a post replies to. Give replyTo too, or leave done out.")
	}
	d := &Draft{
		Message: store.Message{Body: m.Body, Metadata: m.Metadata, Flagged: m.Blocked, Task: p.Task},
		to:      strings.TrimSpace(to), key: key, request: p, tags: markup.Tags(p.Body),
	}
	// A thread that is named as @handle:hand is that actor's, with the message aimed at the hand.
	if name, hand, aimed := strings.Cut(handle.FoldActor(d.to), ":"); aimed && strings.HasPrefix(d.to, "@") {
		d.to = "@" + name
		d.tags = append(d.tags, markup.Tag{Handle: name, Hand: hand})
	}
	return d, nil
}

func (d *Draft) digest() string {
	text := d.Message.Body + "\x00" + d.Message.Metadata
	if d.request.Task {
		text += "\x00" + JoinSeqs(d.request.Needs)
	}
	if done := d.request.Done; done != nil {
		text += "\x00done " + strconv.FormatBool(*done) + " " + string(d.request.ReplyTo)
	}
	if n := len(d.request.Files); n > 0 { // Not their ids: a command that is run again uploads them again.
		text += "\x00files " + strconv.Itoa(n)
	}
	return secret.Hash(text)
}

// Post is a message that a caller has just posted.
type Post struct {
	Request wire.Post
	Channel *store.Channel
	Message *store.Message
	Cited   *store.Message // nil unless it is a reply
	To      []*Addressee
	// Named has the actors that it tags as themselves or as leads, its author too, or the other member of its thread.
	Named []string
}

// Post sends a message to a channel or a thread. A post that is repeated with the same key gives the first again.
func (core *Core) Post(ctx context.Context, c Caller, ref string, p wire.Post, key string) (*wire.Posted, error) {
	d, err := NewDraft(ref, p, key)
	if err != nil {
		return nil, err
	}
	return Write(ctx, core, c, Anyone, func(op *Op, posted *wire.Posted) error { return op.Post(d, posted) })
}

// DM sends a message to one actor.
func (core *Core) DM(ctx context.Context, c Caller, dm wire.DM, key string) (*wire.Posted, error) {
	to := handle.FoldActor(dm.To)
	if to == "" || strings.Contains(to, "+") {
		return nil, fault.New(fault.Invalid, "to must be one actor's handle or id.")
	}
	return core.Post(ctx, c, "@"+to, dm.Post, key)
}

// Post posts a draft as the caller.
func (op *Op) Post(d *Draft, posted *wire.Posted) error {
	if err := op.mayPost(d.to); err != nil {
		return err
	}
	if d.key != "" {
		if earlier := op.EarlierRequest(op.Caller.ActorID, d.key); earlier != nil {
			return op.repeatPost(d, earlier, posted)
		}
	}
	p, err := op.preparePost(d)
	if err != nil {
		return err
	}

	// Nothing is refused from here on.
	c, m := p.Channel, p.Message
	posted.CreatedChannel = op.EnsureChannel(c)
	if !posted.CreatedChannel {
		op.answerWords(p, d.AnswersAll)
	}
	// A person's reply is about one message, and a program that posts for them has read nothing.
	keepsReadMark := op.Caller.Human() && (p.Cited != nil || op.Caller.quiet)
	m.Quiet = keepsReadMark || !op.Caller.Human() && !op.MarksAsShown()
	op.Send(m, p.To...)
	switch {
	case op.Viewer.Watches(c):
	case keepsReadMark:
		op.AutoFollow(m.Author, c.ID, m.Seq-1)
	default:
		op.RecordOwnPost(m)
	}
	op.ReadStateChanged(c.ID)
	op.applyPause(pauseCommand(c, m.Body))
	for _, f := range op.Core.Features {
		if f.OnPost != nil {
			f.OnPost(op, p)
		}
	}
	if d.key != "" {
		op.SaveRequest(m.Author, d.key,
			store.Request{Digest: d.digest(), Seq: m.Seq, CreatedChannel: posted.CreatedChannel})
	}
	op.shapePosted(posted, p)
	return nil
}

// mayPost checks the scope that a destination needs: dm for a thread, and post for a channel.
func (op *Op) mayPost(ref string) error {
	direct := strings.HasPrefix(ref, "@")
	if id := handle.FoldChannel(ref); handle.IsID(id) {
		c := op.Channel(id)
		direct = c != nil && c.Has(op.Caller.ActorID)
	}
	if direct {
		return op.Caller.need(store.ScopeDM)
	}
	return Posters(op.Caller)
}

// preparePost finds a draft's channel, the message that it cites, and whom it addresses. It writes nothing.
func (op *Op) preparePost(d *Draft) (*Post, error) {
	c, err := op.FindDestination(d.to, d.request.Create)
	if err != nil {
		c = op.closedThread(d)
	}
	if c == nil {
		return nil, err
	}
	mayAddress := err == nil
	m := new(d.Message)
	m.Channel, m.Author, m.Hand = c.ID, op.Caller.ActorID, op.Caller.HandID
	if !op.Caller.Human() {
		m.HandName = op.HandName
	}
	p := &Post{Request: d.request, Channel: c, Message: m}
	if ref := string(d.request.ReplyTo); ref != "" {
		p.Cited, err = op.FindMessage(ref)
		if err != nil || p.Cited.Channel != c.ID {
			return nil, fault.New(fault.Invalid, "replyTo must be the seq or the id of a message in the same channel.")
		}
		m.Answers, m.ReplyTo = p.Cited.Seq, cmp.Or(p.Cited.ReplyTo, p.Cited.Seq)
	}
	command := pauseCommand(c, m.Body)
	if command == resume && op.pausedByPerson() {
		return nil, fault.New(fault.Forbidden,
			"@%s paused the board, and only a person can resume it. Wait, or ask them.", op.Paused().By)
	}
	if mayAddress {
		op.address(p, d.tags, command != "")
	}
	for _, f := range op.Core.Features {
		if f.CheckPost == nil {
			continue
		}
		if err := f.CheckPost(op, p); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// closedThread returns the thread of a reply that closes or reopens a task there, or nil. That is all that
// a person can post in a crew thread, and anyone in a thread whose other member has left.
func (op *Op) closedThread(d *Draft) *store.Channel {
	c, err := op.FindChannel(d.to)
	if err != nil || !c.Direct() || d.request.Done == nil || d.request.Task || d.Message.Flagged {
		return nil
	}
	if cited, err := op.FindMessage(string(d.request.ReplyTo)); err != nil || !cited.Task || cited.Deleted() {
		return nil
	}
	return c
}

// FindDestination returns where a post goes, which may be a channel or a thread that is not stored yet.
// Unless create is set, it refuses a new name that is near one in use.
func (op *Op) FindDestination(ref string, create bool) (*store.Channel, error) {
	if !strings.HasPrefix(ref, "@") && !handle.IsID(handle.FoldChannel(ref)) {
		name, err := handle.Channel(ref)
		if err != nil {
			return nil, err
		}
		if c := op.ChannelNamed(name); c != nil {
			return c, nil
		}
		if err := op.RoomForChannel(); err != nil {
			return nil, err
		}
		if near := op.nearChannels(name); len(near) > 0 && !create {
			return nil, fault.New(fault.NearName, "There is no #%s, but there is %s. "+
				"Post there, or say create to make a new channel.",
				name, JoinChannels(near, "and")).WithSuggestions(near)
		}
		return store.NewChannel(name, op.Now), nil
	}
	c, err := op.FindChannel(ref)
	switch {
	case err != nil:
		return nil, err
	case op.Viewer.Watches(c):
		return nil, fault.New(fault.NotFound,
			"You can read that thread, but only its two agents write in it. Write to either of them directly.")
	case c.Archived():
		return nil, ErrArchived(c)
	case c.Direct() && !op.Actor(c.Other(op.Caller.ActorID)).Active():
		return nil, ErrRetired(op.Actor(c.Other(op.Caller.ActorID)))
	}
	return c, nil
}

// answerWords settles the words that a post answers: those that it cites, and those
// that its hand has been shown in that channel, or else all that are there.
func (op *Op) answerWords(p *Post, all bool) {
	inbox, c := op.OpenInbox(), op.Caller
	cited := p.Message.Cited()
	var others, siblings []*store.Word
	switch {
	case c.Human() && p.Cited != nil:
		cited = cited[:1] // A person's reply says nothing of the other messages there.
	case all || c.Human() && !c.quiet:
		all, others = true, inbox.ListUnanswered(p.Channel.ID)
	case c.Human() || !c.quiet: // Otherwise a program speaks, and not the model that was shown the words.
		others = inbox.ListAnswerable(p.Channel.ID)
	}
	words := inbox.Among(cited)
	for _, w := range others {
		switch {
		case slices.Contains(cited, w.Seq):
		case !all && op.forSibling(w):
			siblings = append(siblings, w)
		default:
			words = append(words, w)
		}
	}
	inbox.Answer(words)
	inbox.LeaveToSibling(siblings)
}

func (op *Op) repeatPost(d *Draft, earlier *store.Request, posted *wire.Posted) error {
	m := op.Message(earlier.Seq)
	p := &Post{Channel: op.Channel(m.Channel), Message: m}
	// The name may have passed to another channel since.
	same := !p.Channel.Direct() && p.Channel.Name == handle.FoldChannel(d.to)
	if named, err := op.FindChannel(d.to); err == nil && named.ID == m.Channel {
		same = true
	}
	if !same || earlier.Digest != d.digest() {
		return fault.New(fault.Conflict,
			"That Idempotency-Key was used for another message. Use a new key for each new message.")
	}
	for _, w := range op.ListWords(m.Seq) {
		p.To = append(p.To, &Addressee{Actor: op.Actor(w.Actor)})
	}
	posted.CreatedChannel = earlier.CreatedChannel
	op.shapePosted(posted, p)
	return nil
}

func (op *Op) shapePosted(posted *wire.Posted, p *Post) {
	posted.Message = op.ShapeMessage(p.Message)
	posted.Watching = op.watching(p.Channel)
	listed := slices.SortedFunc(slices.Values(p.To),
		func(a, b *Addressee) int { return strings.Compare(a.Handle, b.Handle) })
	posted.Addressed = make([]wire.Addressee, min(len(listed), maxListedActors))
	for i, to := range listed[:len(posted.Addressed)] {
		posted.Addressed[i] = wire.Addressee{
			Handle: to.Handle, Live: op.Online().Live(to.ID), OnCall: op.Online().OnCall(to.ID, ""),
		}
	}
	left := wire.PostedMore{
		Watching: max(0, len(posted.Watching)-maxListedActors), Addressed: max(0, len(p.To)-maxListedActors),
	}
	if left != (wire.PostedMore{}) {
		posted.More = &left
		posted.Watching = posted.Watching[:len(posted.Watching)-left.Watching]
	}
}

// watching returns the handles of the others who are live on a channel.
func (tx *Tx) watching(c *store.Channel) []string {
	var states map[string]store.FollowState
	hears := func(id string) bool {
		if c.Kind != store.Regular {
			return !c.Direct() || c.Has(id)
		}
		if states == nil {
			states = tx.FollowStates(c.ID)
		}
		return states[id].Hears(tx.Actor(id).Human())
	}
	handles := []string{}
	for _, l := range tx.Online().All() {
		if l.Actor == tx.Viewer.Actor || l.Background {
			continue
		}
		if slices.Contains(l.Channels, c.ID) || len(l.Channels) == 0 && hears(l.Actor) {
			if a := tx.Actor(l.Actor); a.Active() {
				handles = append(handles, a.Handle)
			}
		}
	}
	slices.Sort(handles)
	return slices.Compact(handles)
}
