// Package pubsub wakes the goroutines that wait on a topic. It carries no data:
// whoever wakes reads what is new from its own cursor, so wakes can be merged
// and a slow reader holds nobody up.
package pubsub

import "sync"

// Hub is a set of topics. The zero value is ready.
type Hub struct {
	mu     sync.Mutex
	topics map[string]map[*Bell]struct{}
}

// Bell rings when one of its topics is woken. It remembers one ring.
type Bell struct {
	C      chan struct{}
	hub    *Hub
	topics []string
}

// Listen returns a bell for these topics. Listen first and look afterwards,
// so that nothing falls between the two.
func (h *Hub) Listen(topics ...string) *Bell {
	b := &Bell{C: make(chan struct{}, 1), hub: h, topics: topics}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.topics == nil {
		h.topics = map[string]map[*Bell]struct{}{}
	}
	for _, topic := range b.topics {
		if h.topics[topic] == nil {
			h.topics[topic] = map[*Bell]struct{}{}
		}
		h.topics[topic][b] = struct{}{}
	}
	return b
}

// Wake rings the bells of one topic.
func (h *Hub) Wake(topic string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for b := range h.topics[topic] {
		b.Ring()
	}
}

// WakeAll rings every bell.
func (h *Hub) WakeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, bells := range h.topics {
		for b := range bells {
			b.Ring()
		}
	}
}

// Ring rings this bell alone.
func (b *Bell) Ring() {
	select {
	case b.C <- struct{}{}:
	default:
	}
}

// Close takes the bell off its topics.
func (b *Bell) Close() {
	b.hub.mu.Lock()
	defer b.hub.mu.Unlock()
	for _, topic := range b.topics {
		delete(b.hub.topics[topic], b)
		if len(b.hub.topics[topic]) == 0 {
			delete(b.hub.topics, topic)
		}
	}
}
