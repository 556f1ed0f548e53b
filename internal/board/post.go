package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aboard/internal/board/auth"
	"aboard/internal/board/channel"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/markup"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

// draft is a post that has been checked and parsed, which is done before it
// takes its turn in the writer.
type draft struct {
	to      string
	message message.Message // set its Source and Tags to label it
	tags    []markup.Tag
	replyTo string
	done    bool
	create  bool
	key     string
	// answersAll has it answer every earlier word in its channel, shown or not.
	answersAll bool
}

func newDraft(to string, p wire.Post, key string) (*draft, error) {
	if err := checkIdempotencyKey(key); err != nil {
		return nil, err
	}
	m, err := message.Check(p.Body, p.Metadata, p.AllowSecret)
	if err != nil {
		return nil, err
	}
	if p.Done && p.ReplyTo == "" {
		return nil, fault.New(fault.Invalid, "done closes the flag that a post replies to. Give replyTo too, or leave done out.")
	}
	d := &draft{
		to: strings.TrimSpace(to), message: *m, tags: markup.Tags(p.Body),
		replyTo: string(p.ReplyTo), done: p.Done, create: p.Create, key: key,
	}
	// A thread that is named as @handle:hand is that actor's, with the message aimed at the hand.
	if name, hand, aimed := strings.Cut(handle.FoldActor(d.to), ":"); aimed && strings.HasPrefix(d.to, "@") {
		d.to, d.tags = "@"+name, append(d.tags, markup.Tag{Handle: name, Hand: hand})
	}
	return d, nil
}

func (d *draft) digest() string { return secret.Hash(d.message.Body + "\x00" + d.message.Metadata) }

// Post sends a message to a channel or a thread. A post that is repeated with
// the same key gives the first message again.
func (core *Core) Post(ctx context.Context, c Caller, ref string, p wire.Post, key string) (*wire.Posted, error) {
	d, err := newDraft(ref, p, key)
	if err != nil {
		return nil, err
	}
	return act(ctx, core, c, anyone, func(o *op, posted *wire.Posted) error { return o.post(d, posted) })
}

// DM sends a message to one actor.
func (core *Core) DM(ctx context.Context, c Caller, dm wire.DM, key string) (*wire.Posted, error) {
	to := handle.FoldActor(dm.To)
	if to == "" || strings.Contains(to, "+") {
		return nil, fault.New(fault.Invalid, "to must be one actor's handle or id.")
	}
	return core.Post(ctx, c, "@"+to, dm.Post, key)
}

func (o *op) post(d *draft, posted *wire.Posted) error {
	if err := o.mayPost(d.to); err != nil {
		return err
	}
	if d.key != "" {
		if sent := message.SentWith(o.tx, o.me.ID, d.key, o.now); sent != nil {
			return o.repeat(d, sent, posted)
		}
	}
	c, err := o.destination(d)
	if err != nil {
		return err
	}
	m := new(d.message)
	m.Author, m.Hand = o.me.ID, o.hand.ID
	if !o.me.Human() {
		m.HandName = o.hand.Name
	}
	cited, err := o.cite(m, c, d.replyTo)
	if err != nil {
		return err
	}
	order := command(c, m.Body)
	if err := o.mayCommand(order); err != nil {
		return err
	}
	audience := o.address(c, d.tags, order != "")

	// Nothing is refused from here on.
	// A person's reply is about one message, and says nothing of the others there.
	narrow := o.me.Human() && cited != nil
	switch posted.CreatedChannel = o.channel(c.ID) == nil; {
	case posted.CreatedChannel:
		o.warnOfArchived(c.Name)
		o.open(c, o.me.ID)
	case narrow:
		o.box().Answer(o.box().Among([]int64{cited.Seq}))
	case o.caller.quiet && !o.me.Human() && !d.answersAll:
		// A program speaks, and not the model that was shown the hand's words.
		o.box().Answer(o.box().Among(m.Cited()))
	default:
		o.answerWords(c, m.Cited(), d.answersAll || o.me.Human() && !o.caller.quiet)
	}
	keepsMark := narrow || o.me.Human() && o.caller.quiet
	o.say(c, m, audience.list, keepsMark || !o.me.Human() && !o.heeded())
	if keepsMark {
		channel.Enlist(o.board, o.me.ID, c.ID, m.Seq-1)
	} else {
		channel.Spoke(o.board, o.me.ID, c.ID, m.Seq, m.N)
	}
	o.markMoved(c.ID)
	if !o.me.Human() && o.heeded() {
		o.hand.Moved()
	}
	o.settleFlags(m, cited, audience, d.done)
	o.obey(order)
	o.watchForLoop(c, audience)
	if d.key != "" {
		message.Sent{Digest: d.digest(), Seq: m.Seq, CreatedChannel: posted.CreatedChannel}.Record(o.tx, o.me.ID, d.key, o.now)
	}
	o.describe(posted, c, m, audience.ids())
	return nil
}

// mayPost checks the scope that a destination needs: dm for a thread, and post for a channel.
func (o *op) mayPost(ref string) error {
	direct := strings.HasPrefix(ref, "@")
	if id := handle.FoldChannel(ref); handle.IsID(id) {
		c := o.channel(id)
		direct = c != nil && c.Has(o.me.ID)
	}
	if direct {
		return o.caller.need(auth.DM)
	}
	return o.caller.need(auth.Post)
}

// destination returns where a post goes, which may be a channel or a thread that is not stored yet.
func (o *op) destination(d *draft) (*channel.Channel, error) {
	if !strings.HasPrefix(d.to, "@") && !handle.IsID(handle.FoldChannel(d.to)) {
		name, err := handle.Channel(d.to)
		if err != nil {
			return nil, err
		}
		if c := channel.Named(o.board, name); c != nil {
			return c, nil
		}
		if near := o.nearPlaces(name); len(near) > 0 && !d.create {
			return nil, fault.New(fault.NearName, "There is no #%s, but there is %s. Post there, or say create to make a new channel.",
				name, listPlaces(near, "and")).Near(near)
		}
		return channel.New(name, o.now), nil
	}
	c, err := o.findChannel(d.to)
	switch {
	case err != nil:
		return nil, err
	case o.viewer.Watches(c):
		return nil, fault.New(fault.NotFound, "You can read that thread, but only its two agents write in it. Write to either of them directly.")
	case c.Archived():
		return nil, errArchived(c)
	case c.Direct() && !o.actor(c.Other(o.me.ID)).Active():
		return nil, errRetired(o.actor(c.Other(o.me.ID)))
	}
	return c, nil
}

// cite points a message at the one that it answers and at the first of their chain, and returns the former.
func (o *op) cite(m *message.Message, c *channel.Channel, ref string) (*message.Message, error) {
	if ref == "" {
		return nil, nil
	}
	cited, err := o.findMessage(ref)
	if err != nil || cited.Channel != c.ID {
		return nil, fault.New(fault.Invalid, "replyTo must be the seq or the id of a message in the same channel.")
	}
	m.Answers, m.ReplyTo = cited.Seq, cmp.Or(cited.ReplyTo, cited.Seq)
	return cited, nil
}

func (o *op) repeat(d *draft, sent *message.Sent, posted *wire.Posted) error {
	m := message.Get(o.board, sent.Seq)
	c := o.channel(m.Channel)
	// The name may have passed to another channel since.
	same := !c.Direct() && c.Name == handle.FoldChannel(d.to)
	if named, err := o.findChannel(d.to); err == nil && named.ID == c.ID {
		same = true
	}
	if !same || sent.Digest != d.digest() {
		return fault.New(fault.Conflict, "That Idempotency-Key was used for another message. Use a new key for each new message.")
	}
	var addressed []string
	for _, w := range inbox.Of(o.board, m.Seq) {
		addressed = append(addressed, w.Actor)
	}
	posted.CreatedChannel = sent.CreatedChannel
	o.describe(posted, c, m, addressed)
	return nil
}

func (o *op) describe(posted *wire.Posted, c *channel.Channel, m *message.Message, addressed []string) {
	posted.Message, posted.Watching, posted.Addressed = o.shapeMessage(m), o.watching(c), []wire.Addressee{}
	for _, id := range addressed {
		posted.Addressed = append(posted.Addressed, wire.Addressee{Handle: o.actor(id).Handle, Live: o.crowd().Live(id)})
	}
	slices.SortFunc(posted.Addressed, func(a, b wire.Addressee) int { return strings.Compare(a.Handle, b.Handle) })
}
