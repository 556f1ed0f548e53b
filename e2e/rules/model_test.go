package rules

import (
	"cmp"
	"slices"
	"strings"

	"aboard/internal/wire"
)

// The model says what each hand should be told. It keeps a plain list of
// everything for every hand and scans it, so it shares no cursor, index or
// shortcut with the server.

type modelActor struct {
	caller  *Caller
	person  bool
	hands   []*modelHand
	follows map[string]int64 // by channel, the seq after which it hears
	muted   map[string]bool
	mark    map[string]int64
	words   []*modelWord
}

type modelHand struct {
	actor          *modelActor
	caller         *Caller
	name           string
	words          []*modelWord
	talk           []*modelMessage // all that was said since its last answer
	shown, handled map[*modelWord]bool
}

type modelMessage struct {
	seq      int64
	channel  string // a thread is "one+two"
	author   *modelHand
	body     string
	cited    *modelMessage
	original *modelMessage
	deleted  bool
}

// modelWord is a message as it addresses one actor.
type modelWord struct {
	*modelMessage
	aim        *modelHand
	handled    bool // by any hand
	answeredBy *modelHand
}

type model struct {
	actors   []*modelActor
	messages []*modelMessage
}

func filter[V any](items []V, match func(V) bool) []V {
	return slices.DeleteFunc(slices.Clone(items), func(v V) bool { return !match(v) })
}

func threadOf(a, b *modelActor) string {
	return min(a.caller.Handle, b.caller.Handle) + "+" + max(a.caller.Handle, b.caller.Handle)
}

func isThread(channel string) bool { return strings.Contains(channel, "+") }

func (a *modelActor) inThread(channel string) bool {
	return isThread(channel) && slices.Contains(strings.Split(channel, "+"), a.caller.Handle)
}

// channelName gives the name by which this actor knows a channel.
func (a *modelActor) channelName(channel string) string {
	if isThread(channel) {
		return "@" + strings.Trim(strings.Replace(channel, a.caller.Handle, "", 1), "+")
	}
	return channel
}

func (a *modelActor) hears(m *modelMessage) bool {
	from, following := a.follows[m.channel]
	return m.channel == "all-hands" || a.inThread(m.channel) || following && m.seq > from
}

func (a *modelActor) follow(channel string, from int64) {
	if _, already := a.follows[channel]; !already {
		a.follows[channel] = from
	}
	delete(a.muted, channel)
}

func (a *modelActor) mute(channel string) {
	delete(a.follows, channel)
	a.muted[channel] = true
}

func (a *modelActor) inEveryone(channel string) bool {
	_, following := a.follows[channel]
	return !a.muted[channel] && (following || a.person || channel == "general" || channel == "all-hands")
}

func (a *modelActor) newHand(caller *Caller) *modelHand {
	h := &modelHand{actor: a, caller: caller, shown: map[*modelWord]bool{}, handled: map[*modelWord]bool{}}
	h.words = filter(a.words, func(w *modelWord) bool { return !w.handled && h.addressedBy(w) })
	a.hands = append(a.hands, h)
	return h
}

// addressedBy is also true of the words that a sibling handled before this hand began.
func (h *modelHand) addressedBy(w *modelWord) bool { return w.author.actor != h.actor || w.aim == h }

func (h *modelHand) handle(w *modelWord) { h.handled[w], w.handled = true, true }

func (h *modelHand) unhandled() []*modelWord {
	return filter(h.words, func(w *modelWord) bool { return !w.deleted && !h.handled[w] })
}

func (h *modelHand) waiting() int {
	return count(h.unhandled(), func(w *modelWord) bool { return w.answeredBy == nil })
}

func (h *modelHand) show(messages []*modelMessage) {
	for _, w := range filter(h.actor.words, h.addressedBy) {
		h.shown[w] = h.shown[w] || slices.Contains(messages, w.modelMessage)
	}
	h.talk = filter(h.talk, func(m *modelMessage) bool { return !slices.Contains(messages, m) })
}

func (h *modelHand) readNewest(channel string, page []*modelMessage) {
	h.show(page)
	for _, w := range h.words {
		if w.channel == channel && h.shown[w] {
			h.handle(w)
		}
	}
	if len(page) > 0 {
		h.actor.mark[channel] = page[len(page)-1].seq
	}
}

func (m *model) inbox(h *modelHand, limit int, ack bool) (items []wire.Word, more bool) {
	var acked []*modelMessage
	open := h.unhandled()
	for _, w := range open[:min(limit, len(open))] {
		items = append(items, h.word(w))
		h.shown[w] = true
		if ack {
			h.handle(w)
			acked = append(acked, w.modelMessage)
		}
	}
	for _, message := range acked {
		m.markRead(h.actor, message, acked)
	}
	return items, len(open) > limit
}

// markRead advances the read mark: an agent's to the word, and a person's only over messages that they have seen.
func (m *model) markRead(a *modelActor, word *modelMessage, seen []*modelMessage) {
	if !a.person {
		a.mark[word.channel] = max(a.mark[word.channel], word.seq)
		return
	}
	for _, message := range m.in(word.channel) {
		if message.seq <= a.mark[word.channel] {
			continue
		}
		if !message.deleted && message.author.actor != a && !slices.Contains(seen, message) {
			return
		}
		a.mark[word.channel] = message.seq
	}
}

// post records a message that addresses these actors, each with the hand aimed at or nil.
func (m *model) post(message *modelMessage, to map[*modelActor]*modelHand) {
	h, a, cited := message.author, message.author.actor, message.cited
	narrow := a.person && cited != nil
	for _, w := range filter(a.words, h.addressedBy) {
		switch {
		case w.channel != message.channel, narrow && w.modelMessage != cited:
		case a.person, w.modelMessage == cited, w.modelMessage == message.original,
			h.shown[w] && (w.aim == nil || w.aim == h):
			h.handle(w)
			w.answeredBy = cmp.Or(w.answeredBy, h)
		case h.shown[w]:
			h.handle(w)
		}
	}
	if !a.muted[message.channel] {
		a.follow(message.channel, message.seq-1)
	}
	if !narrow {
		a.mark[message.channel] = message.seq
	}
	m.messages = append(m.messages, message)

	for _, reader := range m.actors {
		aim, addressed := to[reader]
		w := &modelWord{modelMessage: message, aim: aim}
		if addressed {
			reader.words = append(reader.words, w)
		}
		for _, other := range reader.hands {
			if addressed && other.addressedBy(w) {
				other.words = append(other.words, w)
			} else if other != h {
				other.talk = append(other.talk, message)
			}
		}
	}
}

func (h *modelHand) word(w *modelWord) wire.Word {
	word := wire.Word{
		Seq:     w.seq,
		Channel: h.actor.channelName(w.channel),
		From:    w.author.caller.Handle,
		Human:   w.author.actor.person,
		Body:    w.body,
	}
	if w.aim == h {
		word.For = "you"
	} else if w.aim != nil {
		word.For = w.aim.name
	}
	if w.answeredBy != nil && w.answeredBy != h {
		word.Answered = w.answeredBy.name
	}
	word.Aside = word.Answered != "" || w.aim != nil && w.aim != h // No time passes in the simulation.
	if w.original != nil {
		word.ReplyTo, word.Answers = w.original.seq, w.cited.seq
	}
	return word
}

// takeNews returns the expected since of one response, and marks it as delivered.
func (h *modelHand) takeNews() *wire.Since {
	if h.actor.person {
		return nil
	}
	since, more := &wire.Since{}, wire.SinceMore{Followed: map[string]int64{}}
	for i, w := range filter(h.unhandled(), func(w *modelWord) bool { return !h.shown[w] }) {
		if i < 10 {
			since.Addressed = append(since.Addressed, h.word(w))
			h.shown[w] = true
		} else {
			more.Addressed++
		}
	}
	talk := filter(h.talk, func(m *modelMessage) bool { return !m.deleted && h.actor.hears(m) })
	for i, m := range talk {
		channel := h.actor.channelName(m.channel)
		if i < len(talk)-10 {
			more.Followed[channel]++
		} else {
			since.Followed = append(since.Followed, wire.Preview{
				Seq:     m.seq,
				Channel: channel,
				From:    m.author.caller.Handle,
				Human:   m.author.actor.person,
				Preview: m.body,
			})
		}
	}
	h.talk = nil
	if more.Addressed > 0 || len(more.Followed) > 0 {
		since.More = &more
	}
	return since
}

func (m *model) in(channel string) []*modelMessage {
	return filter(m.messages, func(message *modelMessage) bool { return message.channel == channel })
}

func (m *model) unread(a *modelActor, channel string) int64 {
	return int64(count(m.in(channel), func(message *modelMessage) bool {
		return !message.deleted && message.seq > a.mark[channel] && message.author.actor != a
	}))
}
