package board

import (
	"cmp"
	"encoding/json"
	"slices"

	"aboard/internal/board/actor"
	"aboard/internal/board/channel"
	"aboard/internal/board/hand"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/markup"
	"aboard/internal/wire"
)

const (
	previewLength = 120
	// answerLength holds the longest tag and the longest option of a question.
	answerLength = 240
)

// place is a channel with its members' handles, which is all it takes to name it to anyone.
type place struct {
	*channel.Channel
	one, two string
	ended    bool
}

func (s *scene) place(c *channel.Channel) place {
	if !c.Direct() {
		return place{Channel: c}
	}
	one, two := s.actor(c.One), s.actor(c.Two)
	return place{c, one.Handle, two.Handle, !one.Active() || !two.Active()}
}

// nameFor gives a thread as @other to a member and as @one+@two to anyone else.
func (p place) nameFor(actor string) string {
	switch {
	case !p.Direct():
		return p.Name
	case actor == p.One:
		return "@" + p.two
	case actor == p.Two:
		return "@" + p.one
	}
	return "@" + min(p.one, p.two) + "+@" + max(p.one, p.two)
}

func (p place) shape(v channel.Viewer, standing channel.Standing) wire.Channel {
	shape := wire.Channel{
		ID: p.ID, Name: p.nameFor(v.Actor), Kind: p.Kind, Topic: p.Topic, LastSeq: standing.LastSeq, ArchivedAt: db.TimeOrNil(p.ArchivedAt),
	}
	if p.Direct() {
		shape.Members, shape.Ended = []string{min(p.one, p.two), max(p.one, p.two)}, p.ended
	}
	if !v.Watches(p.Channel) {
		shape.Following = p.Kind != channel.Regular || channel.Hears(standing.State, v.Human)
		shape.Muted, shape.Unread, shape.ReadSeq = standing.State == channel.Muted, standing.Unread, standing.ReadSeq
	}
	return shape
}

func (s *scene) channelName(id string) string { return s.place(s.channel(id)).nameFor(s.viewer.Actor) }

func (s *scene) shapeChannel(c *channel.Channel) wire.Channel {
	return s.place(c).shape(s.viewer, channel.Standings(s.tx, s.viewer.Actor, []string{c.ID})[c.ID])
}

// byPerson reports whether a person wrote a message. What a webhook brings is nobody's word.
func (s *scene) byPerson(m *message.Message) bool {
	return s.actor(m.Author).Human() && m.Via != message.ViaWebhook
}

func metadata(m *message.Message) json.RawMessage {
	if m.Metadata == "" {
		return nil
	}
	return json.RawMessage(m.Metadata)
}

func (s *scene) shapeMessage(m *message.Message) wire.Message {
	return s.shapeMessages([]*message.Message{m})[0]
}

func (s *scene) shapeMessages(messages []*message.Message) []wire.Message {
	var cited []int64
	for _, m := range messages {
		for _, seq := range []int64{m.ReplyTo, m.AnswerIfAsked()} {
			if seq != 0 {
				cited = append(cited, seq)
			}
		}
	}
	others := map[int64]*message.Message{}
	for _, m := range message.Among(s.board, cited) {
		others[m.Seq] = m
	}
	shapes := make([]wire.Message, len(messages))
	for i, m := range messages {
		shapes[i] = wire.Message{
			ID: m.ID, Seq: m.Seq, Channel: s.channelName(m.Channel), ChannelID: m.Channel,
			From: s.actor(m.Author).Handle, FromID: m.Author, Human: s.byPerson(m), Hand: m.HandName,
			Via: m.Via, Source: m.Source, Tags: m.Tags, Metadata: metadata(m),
			ReplyTo: s.citation(m, others[m.ReplyTo], previewLength), Answers: m.Answers,
			Flagged: message.FlagOpen(s.board, m), Answer: s.citation(m, others[m.AnswerIfAsked()], answerLength),
			CreatedAt: db.Time(m.CreatedAt), DeletedAt: db.TimeOrNil(m.DeletedAt),
		}
		if !m.Deleted() {
			shapes[i].Body = &m.Body
		}
	}
	return shapes
}

// citation names another message, if there is one, beside m.
func (s *scene) citation(m, other *message.Message, length int) *wire.Citation {
	if other == nil {
		return nil
	}
	citation := &wire.Citation{ID: other.ID, Seq: other.Seq, From: s.actor(other.Author).Handle}
	// What the node prepares goes to everyone who can see m.
	if !other.Deleted() && s.viewer.Sees(s.channel(other.Channel)) && (other.Channel == m.Channel || !s.viewer.All) {
		citation.Preview = new(markup.Preview(other.Body, length))
	}
	return citation
}

func (s *scene) shapePreview(m *message.Message) wire.Preview {
	return wire.Preview{
		Seq: m.Seq, Channel: s.channelName(m.Channel), From: s.actor(m.Author).Handle,
		Human: s.byPerson(m), Via: m.Via, Preview: markup.Preview(m.Body, previewLength),
	}
}

func (o *op) shapeWord(w *inbox.Word, m *message.Message) wire.Word {
	shape := wire.Word{
		Seq: m.Seq, Channel: o.channelName(m.Channel), From: o.actor(m.Author).Handle, Human: o.byPerson(m), Hand: m.HandName,
		Via: m.Via, Source: m.Source, Body: m.Body, At: db.Time(m.CreatedAt), Metadata: metadata(m), ReplyTo: m.ReplyTo,
		Answers: m.Answers, Flagged: message.FlagOpen(o.board, m), Answered: w.AnsweredBy,
	}
	if w.AimedAt(o.hand.Name) {
		shape.For = "you"
	} else if aim := w.Aim(); len(aim) > 0 {
		shape.For = aim[0]
		shape.Aside = w.HandledByAim() || o.recent(m) && o.forSibling(w)
	}
	shape.Aside = shape.Aside || w.AnsweredBy != "" && w.AnsweredBy != o.hand.Name
	return shape
}

// messagesOf returns the message of each word. The words are in order of seq.
func (s *scene) messagesOf(words []*inbox.Word) []*message.Message {
	seqs := make([]int64, len(words))
	for i, w := range words {
		seqs[i] = w.Seq
	}
	return message.Among(s.board, seqs)
}

func (s *scene) shapeActor(a *actor.Actor) wire.Actor {
	return s.shapeActors([]*actor.Actor{a}, hand.Of(s.tx, a.ID))[0]
}

// shapeActors gives actors with those of these hands that are theirs and current.
func (s *scene) shapeActors(actors []*actor.Actor, hands []*hand.Hand) []wire.Actor {
	current := map[string][]wire.Hand{}
	for _, h := range s.withOwn(hands) {
		if s.current(h) {
			current[h.Actor] = append(current[h.Actor], wire.Hand{Name: h.Name, Live: s.crowd().HandLive(h.Actor, h.ID), Status: h.Line(s.now)})
		}
	}
	ids := make([]string, len(actors))
	for i, a := range actors {
		ids[i] = a.ID
	}
	seen := s.core.seen.Of(s.tx, ids, s.now)
	shapes := make([]wire.Actor, len(actors))
	for i, a := range actors {
		shapes[i] = wire.Actor{
			ID: a.ID, Handle: a.Handle, Kind: "agent", Role: a.Role, Project: a.Project, Lead: a.Lead, Invited: a.Pending,
			RetiredAt: db.TimeOrNil(a.RetiredAt), LastSeenAt: db.TimeOrNil(seen[a.ID]), Hands: []wire.Hand{},
		}
		if a.Human() {
			shapes[i].Kind = "person"
		}
		if a.Active() {
			shapes[i].Live, shapes[i].Hands = s.crowd().Live(a.ID), append(shapes[i].Hands, current[a.ID]...)
			slices.SortFunc(shapes[i].Hands, func(x, y wire.Hand) int { return cmp.Compare(x.Name, y.Name) })
		}
	}
	return shapes
}
