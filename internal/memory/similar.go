package memory

import (
	"cmp"
	"context"
	"slices"

	"aboard/internal/board"
	"aboard/internal/wire"
)

const (
	maxSimilar = 2
	// similarCandidates is how many of a search's results are compared with a fact.
	similarCandidates = 40
	// commonFrom is how many of those have a topic that tells little, such as the product's name.
	commonFrom = 5
)

// Similar gives the facts that a fact with this text may replace, of those that the caller can read.
func (s *Service) Similar(ctx context.Context, c board.Caller, text string) (shapes []wire.Memory, err error) {
	if !c.Viewer().Reads {
		return nil, nil
	}
	s.search.Refresh(ctx, corpus(c.BoardID))
	err = s.core.View(ctx, c, board.Readers, func(op *board.Op) error {
		for _, m := range similar(op, &Memory{Kind: wire.KindFact, Text: text}) {
			shapes = append(shapes, shape(op, m))
		}
		return nil
	})
	return shapes, err
}

func similar(op *board.Op, fact *Memory) []*Memory {
	g := gistOf(fact.Text)
	if len(g.topics) == 0 {
		return nil
	}
	places := knownPlaces(op)
	var ids []string
	for _, place := range places {
		ids = append(ids, place.ID)
	}
	scope := searchScope(op, places, ids, []string{wire.KindFact})
	scope.Authors = nil // A handle in a fact is a word like any other.
	found := listBySeq(op.Tx, corpus(op.BoardID).Find(op.DB, g.question(), scope, similarCandidates))
	// The same sentence, kept elsewhere or for another project, is not replaced.
	found = slices.DeleteFunc(found, func(m *Memory) bool { return m.address() == fact.address() })

	gists, holders := map[*Memory]gist{}, map[string]int{}
	for _, m := range found {
		gists[m] = gistOf(m.Text)
		for _, topic := range gists[m].topics {
			holders[topic]++
		}
	}
	likeness := map[*Memory]float64{}
	for _, m := range found {
		likeness[m] = g.likeness(gists[m], func(topic string) bool { return holders[topic] >= commonFrom })
	}
	found = slices.DeleteFunc(found, func(m *Memory) bool { return likeness[m] == 0 })
	slices.SortStableFunc(found, func(a, b *Memory) int { return cmp.Compare(likeness[b], likeness[a]) })
	if own := op.Me().Project; own != "" {
		sortForProject(found, own)
	}
	return found[:min(len(found), maxSimilar)]
}
