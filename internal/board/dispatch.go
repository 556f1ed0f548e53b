package board

import (
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/wire"
)

// dispatch is an event with all that it takes to show it to anyone. A node
// reads it once, and encodes it once for each way in which it can look.
type dispatch struct {
	seq       int64 // 0 for a passing event
	kind      string
	data      wire.EventData
	place     place // where it happened, if in a channel
	words     map[string]*inbox.Word
	standings map[string]channel.Standing
	changed   map[int64]*channel.Channel // the messages of a redaction
	only      string                     // the one actor that it is for

	mu      sync.Mutex
	encoded map[aspect][]byte
}

// aspect is all that differs between two viewers of a message.
type aspect struct {
	channel   string
	addressed bool
}

// overseer sees citations everywhere. Who gets a message at all is decided for each viewer.
var overseer = channel.Viewer{Reads: true, Threads: true, All: true}

// dispatches returns the durable events after a seq, as they stand now, and the seq that they reach.
func (s *scene) dispatches(after int64, limit int) (all []*dispatch, upTo int64) {
	s.viewer = overseer
	events, upTo := event.After(s.board, after, limit)
	var messages []*message.Message
	var seqs []int64
	for _, e := range events {
		if e.Message != nil {
			messages, seqs = append(messages, e.Message), append(seqs, e.Message.Seq)
		}
	}
	words := map[int64]map[string]*inbox.Word{}
	for _, w := range inbox.Of(s.board, seqs...) {
		if words[w.Seq] == nil {
			words[w.Seq] = map[string]*inbox.Word{}
		}
		words[w.Seq][w.Actor] = w
	}
	shapes := s.shapeMessages(messages)
	for _, e := range events {
		d := &dispatch{seq: e.Seq, kind: e.Kind}
		if e.Channel != "" {
			d.place = s.place(s.channel(e.Channel))
		}
		switch {
		case e.Message != nil:
			d.data.Message, d.words, shapes = &shapes[0], words[e.Message.Seq], shapes[1:]
		case e.Channel != "":
			d.standings = channel.StandingsIn(s.tx, e.Channel)
		case e.Kind == wire.EventRedacted:
			d.changed = map[int64]*channel.Channel{}
			for _, m := range message.Among(s.board, e.Messages) {
				d.changed[m.Seq] = s.channel(m.Channel)
			}
		case e.Kind == wire.EventActorJoined || e.Kind == wire.EventActorRetired:
			d.data.Actor = new(s.shapeActor(s.actor(e.Actor)))
		case e.Actor != "":
			d.data.By = s.actor(e.Actor).Handle
		}
		all = append(all, d)
	}
	return all, upTo
}

// passing returns the event that a signal stands for, or nil if a rewind has taken its subject away.
func (s *scene) passing(sig signal) *dispatch {
	s.viewer = overseer
	if sig.actor != "" && s.actor(sig.actor) == nil || sig.kind == markMoved && s.channel(sig.subject) == nil {
		return nil
	}
	d := &dispatch{kind: sig.kind}
	switch sig.kind {
	case boardEdited:
	case markMoved:
		d.place, d.only = s.place(s.channel(sig.subject)), sig.actor
		d.standings = map[string]channel.Standing{sig.actor: channel.Standings(s.tx, sig.actor, []string{sig.subject})[sig.subject]}
	case flagDismissed:
		seq, _ := strconv.ParseInt(sig.subject, 10, 64) // This package wrote it.
		m := message.Get(s.board, seq)
		if m == nil {
			return nil
		}
		d.place, d.data.Message = s.place(s.channel(m.Channel)), new(s.shapeMessage(m))
	default:
		d.data.Actor = new(s.shapeActor(s.actor(sig.actor)))
	}
	return d
}

// visible reports whether the event is any of a viewer's business.
func (d *dispatch) visible(v channel.Viewer) bool {
	switch {
	case d.only != "" && d.only != v.Actor, (d.kind == flagDismissed || d.kind == boardEdited) && !v.Human:
		return false
	case d.changed != nil:
		return len(d.dataFor(v, "").Messages) > 0
	}
	return d.place.Channel == nil || v.Sees(d.place.Channel)
}

func (d *dispatch) aspectFor(v channel.Viewer, hand string) aspect {
	if d.data.Message == nil {
		return aspect{}
	}
	w := d.words[v.Actor]
	return aspect{d.place.nameFor(v.Actor), w != nil && w.Addresses(hand)}
}

// dataFor returns the event's data as one hand of a viewer sees it.
func (d *dispatch) dataFor(v channel.Viewer, hand string) wire.EventData {
	data := d.data
	switch {
	case data.Message != nil:
		seen := d.aspectFor(v, hand)
		data.Message, data.Addressed = new(*data.Message), &seen.addressed
		data.Message.Channel = seen.channel
	case d.standings != nil:
		standing, ok := d.standings[v.Actor]
		if !ok {
			standing = d.standings[""]
		}
		data.Channel = new(d.place.shape(v, standing))
	case d.changed != nil:
		for seq, c := range d.changed {
			if v.Sees(c) {
				data.Messages = append(data.Messages, seq)
			}
		}
		slices.Sort(data.Messages)
	}
	return data
}

func (d *dispatch) encode(v channel.Viewer, hand string) []byte {
	marshal := func() []byte {
		text, _ := json.Marshal(d.dataFor(v, hand)) // Wire shapes always encode.
		return text
	}
	if d.standings != nil || d.changed != nil {
		return marshal()
	}
	seen := d.aspectFor(v, hand)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.encoded == nil {
		d.encoded = map[aspect][]byte{}
	}
	if d.encoded[seen] == nil {
		d.encoded[seen] = marshal()
	}
	return d.encoded[seen]
}
