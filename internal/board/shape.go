package board

import (
	"encoding/json"
	"slices"

	"aboard/internal/db"
	"aboard/internal/markup"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// The Shape methods turn stored rows into what the doors send.

const (
	previewLength = 120
	// answerLength holds the longest tag and the longest option of a question.
	answerLength = 240
)

// NamedChannel is a channel with its members' handles, which is all it takes to name it to anyone.
type NamedChannel struct {
	*store.Channel
	one, two string
	ended    bool
}

// Named adds the handles to a channel.
func (tx *Tx) Named(c *store.Channel) NamedChannel {
	if !c.Direct() {
		return NamedChannel{Channel: c}
	}
	one, two := tx.Actor(c.One), tx.Actor(c.Two)
	return NamedChannel{c, one.Handle, two.Handle, !one.Active() || !two.Active()}
}

// NameFor gives a thread as @other to a member and as @one+@two to anyone else.
func (c NamedChannel) NameFor(actor string) string {
	switch {
	case !c.Direct():
		return c.Name
	case actor == c.One:
		return "@" + c.two
	case actor == c.Two:
		return "@" + c.one
	}
	return "@" + min(c.one, c.two) + "+@" + max(c.one, c.two)
}

// Shape gives the channel as one viewer sees it.
func (c NamedChannel) Shape(v store.Viewer, read store.ReadState) wire.Channel {
	shape := wire.Channel{
		ID: c.ID, Name: c.NameFor(v.Actor), Kind: c.Kind, Topic: c.Topic, LastSeq: read.LastSeq,
		ArchivedAt: db.TimeOrNil(c.ArchivedAt), Ended: c.ended, Crew: c.Crew, Common: c.Common(),
	}
	if c.Direct() {
		shape.Members = []string{min(c.one, c.two), max(c.one, c.two)}
	}
	if !v.Watches(c.Channel) {
		shape.Following = c.Kind != store.Regular || read.Follow.Hears(v.Human)
		shape.Muted = read.Follow == store.Muted
		shape.Unread, shape.ReadSeq = read.Unread, read.ReadSeq
	}
	return shape
}

// ChannelName gives the viewer's name for the channel with this id.
func (tx *Tx) ChannelName(id string) string { return tx.Named(tx.Channel(id)).NameFor(tx.Viewer.Actor) }

// ShapeChannel gives a channel as the viewer sees it.
func (tx *Tx) ShapeChannel(c *store.Channel) wire.Channel {
	return tx.Named(c).Shape(tx.Viewer, tx.ReadState(tx.Viewer.Actor, c.ID))
}

// ByPerson reports whether a person wrote a message. What a webhook posts in a person's name does not count.
func (tx *Tx) ByPerson(m *store.Message) bool {
	return tx.Actor(m.Author).Human() && m.Via != store.ViaWebhook
}

func metadata(m *store.Message) json.RawMessage {
	if m.Metadata == "" {
		return nil
	}
	return json.RawMessage(m.Metadata)
}

// ShapeMessage gives a message as the viewer sees it.
func (tx *Tx) ShapeMessage(m *store.Message) wire.Message {
	return tx.ShapeMessages([]*store.Message{m})[0]
}

// ShapeMessages gives messages as the viewer sees them.
func (tx *Tx) ShapeMessages(messages []*store.Message) []wire.Message {
	var cited, addressed []int64
	for _, m := range messages {
		cited = append(cited, m.ReplyTo, m.AnswerIfAsked())
	}
	others := map[int64]*store.Message{}
	for _, m := range tx.ListMessages(slices.DeleteFunc(cited, func(seq int64) bool { return seq == 0 })) {
		others[m.Seq] = m
	}
	if tx.Viewer.Human {
		addressed = tx.AddressedAmong(tx.Viewer.Actor, store.MessageSeqs(messages))
	}
	shapes, details := make([]wire.Message, len(messages)), tx.describe(messages...)
	for i, m := range messages {
		c := tx.Named(tx.Channel(m.Channel))
		shapes[i] = wire.Message{
			ID: m.ID, Seq: m.Seq, Channel: c.NameFor(tx.Viewer.Actor), ChannelID: m.Channel,
			From: tx.Actor(m.Author).Handle, FromID: m.Author, Human: tx.ByPerson(m), Hand: m.HandName,
			Via: m.Via, Source: m.Source, Tags: m.Tags, Metadata: metadata(m),
			ReplyTo: tx.citation(m, others[m.ReplyTo], previewLength), Answers: m.Answers,
			Flagged: tx.FlagOpen(m), Answer: tx.citation(m, others[m.AnswerIfAsked()], answerLength),
			Task: details[i].Task, Files: details[i].Files, Approval: details[i].Approval,
			CreatedAt: db.Time(m.CreatedAt), DeletedAt: db.TimeOrNil(m.DeletedAt),
			Addressed: slices.Contains(addressed, m.Seq), Crew: c.Crew,
		}
		if !m.Deleted() {
			shapes[i].Body = &m.Body
			shapes[i].Raised, shapes[i].MayDelete = m.Flagged, tx.Viewer.Human && tx.mayDelete(m)
		}
	}
	return shapes
}

func (tx *Tx) describe(messages ...*store.Message) []Details {
	details := make([]Details, len(messages))
	for _, f := range tx.Core.Features {
		if f.Describe != nil {
			f.Describe(tx, messages, details)
		}
	}
	return details
}

// citation names another message, if there is one, beside m.
func (tx *Tx) citation(m, other *store.Message, length int) *wire.Citation {
	if other == nil {
		return nil
	}
	citation := &wire.Citation{ID: other.ID, Seq: other.Seq, From: tx.Actor(other.Author).Handle}
	// What the node prepares for streams goes to everyone who can see m.
	if !other.Deleted() && tx.Sees(other.Channel) && (other.Channel == m.Channel || !tx.Viewer.All) {
		citation.Preview = new(markup.Preview(other.Body, length))
	}
	return citation
}

// ShapePreview gives the start of a message.
func (tx *Tx) ShapePreview(m *store.Message) wire.Preview {
	return wire.Preview{
		Seq: m.Seq, Channel: tx.ChannelName(m.Channel), From: tx.Actor(m.Author).Handle,
		Human: tx.ByPerson(m), Via: m.Via, Preview: markup.Preview(m.Body, previewLength),
	}
}

// ShapeWord gives a message as a word to the caller's hand.
func (op *Op) ShapeWord(w *store.Word, m *store.Message) wire.Word {
	details := op.describe(m)[0]
	shape := wire.Word{
		Seq: m.Seq, Channel: op.ChannelName(m.Channel), From: op.Actor(m.Author).Handle, Human: op.ByPerson(m),
		Hand: m.HandName, Via: m.Via, Source: m.Source, Body: m.Body, At: db.Time(m.CreatedAt), Metadata: metadata(m),
		ReplyTo: m.ReplyTo, Answers: m.Answers, Flagged: op.FlagOpen(m), Answered: w.AnsweredBy,
		Task: details.Task, Files: details.Files,
	}
	if w.AimedAt(op.HandName) {
		shape.For = "you"
	} else if aim := w.Aim(); len(aim) > 0 {
		shape.For = aim[0]
		shape.Aside = w.HandledByAim() || op.isReserved(m) && op.forSibling(w)
	}
	shape.Aside = shape.Aside || w.AnsweredBy != "" && w.AnsweredBy != op.HandName
	return shape
}

// MessagesOf returns the message of each word. The words must be in order of seq.
func (tx *Tx) MessagesOf(words []*store.Word) []*store.Message {
	seqs := make([]int64, len(words))
	for i, w := range words {
		seqs[i] = w.Seq
	}
	return tx.ListMessages(seqs)
}

// Shorten cuts a text to at most so many characters, and shows where it did.
func Shorten(text string, length int) string {
	if characters := []rune(text); len(characters) > length {
		return string(characters[:length-1]) + "…"
	}
	return text
}
