package search

import (
	"iter"
	"slices"
)

// match is a text that has some of a question's terms, as the index knows it.
type match struct {
	profile
	// terms are in the question's order.
	terms []heldTerm
	// older and newer are the nearest matches in its place.
	older, newer *match
}

type heldTerm struct {
	usage
	index uint8 // in the question's terms
}

func (m *match) clone() *match { return &match{profile: m.profile, terms: slices.Clone(m.terms)} }

// matchesIn merges the postings of an era, newest first. Each match overwrites the last, so clone one to keep it.
func matchesIn(era int64, in rows, terms []term) iter.Seq[*match] {
	return func(yield func(*match) bool) {
		lists := make([][]byte, len(terms))
		for i, t := range terms {
			lists[i] = in[t.term]
		}
		for m := new(match); ; {
			newest := -1
			for _, list := range lists {
				if len(list) > 0 {
					newest = max(newest, readOffset(list[len(list)-postingSize:]))
				}
			}
			m.terms = m.terms[:0]
			for i, list := range lists {
				if last := len(list) - postingSize; last >= 0 && readOffset(list[last:]) == newest {
					m.read(era, list[last:])
					m.terms = append(m.terms, heldTerm{readUsage(list[last:]), uint8(i)})
					lists[i] = list[:last]
				}
			}
			if newest < 0 || !yield(m) {
				return
			}
		}
	}
}

// chains links the matches of each place, era after era from the newest. It has the oldest of each so far.
type chains map[uint32]*match

func (c chains) link(matches []*match) {
	for _, m := range matches {
		if newer := c[m.place]; newer != nil {
			m.newer, newer.older = newer, m
		}
		c[m.place] = m
	}
}

// release lets go of the eras that are newer than these matches, which have been ranked.
func (c chains) release(matches []*match) {
	for _, m := range matches {
		if m.newer != nil && m.newer.seq/eraSize != m.seq/eraSize {
			m.newer = nil
		}
		if m.older == nil {
			delete(c, m.place)
		}
	}
}
