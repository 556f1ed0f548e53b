package stream

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"aboard/internal/board"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Event is an event with all that it takes to show it to anyone. A node reads it once, and encodes
// it once for each way in which it can look. Streams share it, so it must not be changed.
type Event struct {
	Seq  int64 // 0 for a transient event
	Kind string
	// Channel is where it happened. Its Channel is nil if that was in none.
	Channel board.NamedChannel
	// Message is set for message.created, message.deleted and task.updated.
	Message *store.Message
	// Internal is set if it is only for features. It has only a Seq and a Kind, and is not sent to clients.
	Internal bool

	data       wire.EventData
	words      map[string]*store.Word     // by actor
	readStates map[string]store.ReadState // by actor
	redacted   map[int64]*store.Channel   // by the seq of each message
	only       string                     // the one actor that it is for

	mu      sync.Mutex
	encoded map[variant][]byte
}

// variant is all that differs between two viewers of a message.
type variant struct {
	channel   string
	addressed bool
}

// nodeViewer sees citations everywhere. Who gets a message at all is decided for each viewer.
var nodeViewer = store.Viewer{Reads: true, Threads: true, All: true}

// Load returns the stored events after a seq, as they stand now, and the seq that they reach.
func Load(tx *board.Tx, after int64, limit int) (all []*Event, upTo int64) {
	tx.Viewer = nodeViewer
	events, upTo := tx.ListEvents(after, limit)
	var messages []*store.Message
	for _, e := range events {
		if e.Message != nil {
			messages = append(messages, e.Message)
		}
	}
	words := map[int64]map[string]*store.Word{}
	for _, w := range tx.ListWords(store.MessageSeqs(messages)...) {
		if words[w.Seq] == nil {
			words[w.Seq] = map[string]*store.Word{}
		}
		words[w.Seq][w.Actor] = w
	}
	shapes := tx.ShapeMessages(messages)
	for _, stored := range events {
		e := &Event{Seq: stored.Seq, Kind: stored.Kind, Message: stored.Message}
		e.Internal = e.Kind == store.EventFlagsClosed
		if stored.Channel != "" {
			e.Channel = tx.Named(tx.Channel(stored.Channel))
		}
		switch {
		case e.Message != nil:
			e.data.Message, e.words = &shapes[0], words[e.Message.Seq]
			shapes = shapes[1:]
		case stored.Channel != "":
			e.readStates = tx.ReadStatesIn(stored.Channel)
		case e.Kind == wire.EventRedacted:
			e.redacted = map[int64]*store.Channel{}
			for _, m := range tx.ListMessages(stored.Messages) {
				e.redacted[m.Seq] = tx.Channel(m.Channel)
			}
		case e.Kind == wire.EventActorJoined || e.Kind == wire.EventActorRetired:
			e.data.Actor = new(tx.ShapeActor(tx.Actor(stored.Actor)))
		case stored.Actor != "":
			e.data.By = tx.Actor(stored.Actor).Handle
		}
		all = append(all, e)
	}
	return all, upTo
}

// loadWithFeatures is Load for a batch, with the features' internal events in their places.
func loadWithFeatures(tx *board.Tx, after int64, limit int) (all []*Event, upTo int64) {
	all, upTo = Load(tx, after, limit)
	if int64(len(all)) == upTo-after {
		return all, upTo // No seq is left for another.
	}
	for _, f := range tx.Core.Features {
		if f.Events == nil {
			continue
		}
		for _, e := range f.Events(tx, after, upTo) {
			all = append(all, &Event{Seq: e.Seq, Kind: e.Kind, Internal: true})
		}
	}
	slices.SortFunc(all, func(a, b *Event) int { return cmp.Compare(a.Seq, b.Seq) })
	return all, upTo
}

// loadTransient returns the event that a signal stands for, or nil if a rewind has taken its subject away.
func loadTransient(tx *board.Tx, s pubsub.Signal) *Event {
	tx.Viewer = nodeViewer
	if s.Actor != "" && tx.Actor(s.Actor) == nil {
		return nil
	}
	e := &Event{Kind: string(s.Kind)}
	switch s.Kind {
	case pubsub.Edited:
	case pubsub.ReadMarkMoved:
		c := tx.Channel(s.Subject)
		if c == nil {
			return nil
		}
		e.Channel, e.only = tx.Named(c), s.Actor
		e.readStates = map[string]store.ReadState{s.Actor: tx.ReadState(s.Actor, c.ID)}
	case pubsub.FlagDismissed:
		seq, _ := strconv.ParseInt(s.Subject, 10, 64) // A node wrote it.
		m := tx.Message(seq)
		if m == nil {
			return nil
		}
		e.Channel = tx.Named(tx.Channel(m.Channel))
		e.data.Message = new(tx.ShapeMessage(m))
	default:
		e.data.Actor = new(tx.ShapeActor(tx.Actor(s.Actor)))
	}
	return e
}

// VisibleTo reports whether a viewer gets the event.
func (e *Event) VisibleTo(v store.Viewer) bool {
	forPeople := e.Kind == wire.EventFlagDismissed || e.Kind == wire.EventChanged
	switch {
	case e.Internal, e.only != "" && e.only != v.Actor, forPeople && !v.Human:
		return false
	case e.redacted != nil:
		return len(e.DataFor(v, "").Messages) > 0
	}
	return e.Channel.Channel == nil || v.Sees(e.Channel.Channel)
}

func (e *Event) variantFor(v store.Viewer, hand string) variant {
	if e.data.Message == nil {
		return variant{}
	}
	w := e.words[v.Actor]
	return variant{e.Channel.NameFor(v.Actor), w != nil && w.Addresses(hand)}
}

// DataFor returns the event's data as the hand with this name sees it.
func (e *Event) DataFor(v store.Viewer, hand string) wire.EventData {
	data := e.data
	switch {
	case data.Message != nil:
		seen := e.variantFor(v, hand)
		data.Message, data.Addressed = new(*data.Message), &seen.addressed
		data.Message.Channel = seen.channel
	case e.readStates != nil:
		read, ok := e.readStates[v.Actor]
		if !ok {
			read = e.readStates[""]
		}
		data.Channel = new(e.Channel.Shape(v, read))
	case e.redacted != nil:
		for seq, c := range e.redacted {
			if v.Sees(c) {
				data.Messages = append(data.Messages, seq)
			}
		}
		slices.Sort(data.Messages)
	}
	return data
}

func (e *Event) encode(v store.Viewer, hand string) []byte {
	marshal := func() []byte {
		text, _ := json.Marshal(e.DataFor(v, hand)) // Wire shapes always encode.
		return text
	}
	if e.readStates != nil || e.redacted != nil {
		return marshal()
	}
	seen := e.variantFor(v, hand)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.encoded == nil {
		e.encoded = map[variant][]byte{}
	}
	if e.encoded[seen] == nil {
		e.encoded[seen] = marshal()
	}
	return e.encoded[seen]
}
