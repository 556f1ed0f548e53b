package webhook

import (
	"slices"

	"aboard/internal/board"
)

// sliceSize bounds the deliveries that one write queues, so that no post waits long behind it.
const sliceSize = 100

// slice is the new deliveries that one write queues.
type slice struct {
	deliveries []*Delivery
	upTo       int64 // with these, the events up to here have all their deliveries
	// part is set if it holds only some of one event's deliveries. The hook's cursor cannot record those.
	part bool
}

// sliceUp packs the deliveries of the events up to a seq into one or more slices.
// An event is split only if it is too large for one, and then always at the same places.
func sliceUp(byEvent [][]*Delivery, upTo int64) []slice {
	var all []slice
	for _, deliveries := range byEvent {
		seq, last := deliveries[0].position, len(all)-1
		if last >= 0 && !all[last].part && len(all[last].deliveries)+len(deliveries) <= sliceSize {
			all[last].deliveries = append(all[last].deliveries, deliveries...)
		} else {
			for some := range slices.Chunk(deliveries, sliceSize) {
				all = append(all, slice{deliveries: some, upTo: seq - 1, part: len(deliveries) > sliceSize})
			}
		}
		all[len(all)-1].upTo = seq
	}
	if len(all) == 0 {
		all = []slice{{}}
	}
	all[len(all)-1].upTo = upTo
	return all
}

// enqueue queues the slice, less what another node or this one before a crash has queued. The caller saves the hook.
func (s slice) enqueue(tx *board.Tx, h *Hook) {
	if h.enabled() && (!s.part || !h.isQueued(tx.DB, s.deliveries[0])) {
		for _, d := range s.deliveries {
			if d.position > h.Seq {
				h.enqueue(tx.DB, new(*d), tx.Now, tx.Now)
			}
		}
	}
	h.Seq = max(h.Seq, s.upTo)
}
