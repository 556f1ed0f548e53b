package search

import (
	"maps"
	"math"
	"slices"

	"aboard/internal/db"
)

const (
	// reach bounds the postings that a question reads, newest first, shared
	// among its terms. A rare term is read in full; a common one says little anyway.
	reach        = 24 << 10
	reachPerTerm = 8 << 10
	// lookupReach is less: one word has no others to be met with further back.
	lookupReach = 1 << 10
	firstEras   = 8
)

// list is the postings of one term, newest first.
type list struct {
	term
	postings []posting
	// readable counts the postings seen that the caller may read, and wanted those that pass its filters too.
	readable, wanted int
	// horizon is the seq below which nothing was read, or 0 if all was.
	horizon int64
	rarity  float64
}

// gathering collects the postings of a question's terms.
type gathering struct {
	lists map[int64]*list
	// places has those that the caller may read, and says whether it asked for each.
	places map[uint32]bool
	author uint32
	quota  int
}

func (g *gathering) take(l *list, p posting) {
	asked, readable := g.places[p.place]
	if !readable || l.horizon != 0 {
		return
	}
	l.readable++
	if !asked {
		return
	}
	l.postings = append(l.postings, p)
	if g.author == 0 || p.author == g.author {
		if l.wanted++; l.wanted == g.quota {
			l.horizon = p.seq
		}
	}
}

// gather reads the lists of a question's terms, and gives the mean length of a text.
func (c Corpus) gather(tx *db.Tx, q *question, scope Scope) (lists []*list, meanLength float64) {
	g := gathering{
		lists:  map[int64]*list{},
		places: map[uint32]bool{},
		author: scope.authorHash(),
		quota:  min(reachPerTerm, reach/len(q.terms)),
	}
	if q.lookup {
		g.quota = min(g.quota, lookupReach)
	}
	for place, asked := range scope.Places {
		g.places[shortHash(place)] = asked || g.places[shortHash(place)]
	}
	for _, t := range q.terms {
		g.lists[t.hash] = &list{term: t}
		lists = append(lists, g.lists[t.hash])
	}

	indexed := c.mark(tx)
	all := indexed
	counts := map[int64]uint8{}
	for _, doc := range slices.Backward(c.after(tx, indexed.seq, math.MaxInt32)) {
		p := doc.cut(counts)
		all = mark{max(all.seq, doc.Seq), all.docs + 1, all.length + int64(p.length)}
		for _, l := range lists {
			if p.count = counts[l.hash]; p.count > 0 {
				g.take(l, p)
			}
		}
	}
	for newest, span := indexed.seq/eraSize, int64(firstEras); newest >= 0 && indexed.docs > 0; span *= 2 {
		oldest := max(0, newest-span+1)
		c.readEras(tx, &g, oldest, newest)
		if newest = -1; oldest > 0 {
			// A restored board has a long run of eras with nothing in them.
			tx.Row([]any{&newest},
				`SELECT era FROM search_terms WHERE corpus = $1 AND era < $2 ORDER BY era DESC LIMIT 1`,
				c.key(), oldest)
		}
	}

	for _, l := range lists {
		// What the caller cannot read must not show even in the order of the results.
		holders := float64(l.readable) * float64(all.seq+1) / float64(all.seq+1-l.horizon)
		holders = min(holders, float64(all.docs))
		l.rarity = math.Pow(math.Log(1+(float64(all.docs)-holders+0.5)/(holders+0.5)), rarityPower)
	}
	return lists, max(1, float64(all.length)/max(1, float64(all.docs)))
}

// readEras adds to the lists that are not full yet.
func (c Corpus) readEras(tx *db.Tx, g *gathering, oldest, newest int64) {
	open := slices.DeleteFunc(slices.Collect(maps.Keys(g.lists)),
		func(term int64) bool { return g.lists[term].horizon != 0 })
	if len(open) == 0 {
		return
	}
	var eras []int64
	for era := oldest; era <= newest; era++ {
		eras = append(eras, era)
	}
	type row struct {
		era, term int64
		postings  []byte
	}
	var rows []row
	var r row
	sizes := map[int64]int{}
	tx.Each([]any{&r.era, &r.term, &r.postings}, func() {
		rows = append(rows, r)
		sizes[r.term] += len(r.postings) / postingSize
	}, `SELECT era, term, postings FROM search_terms
		WHERE corpus = $1 AND era = ANY($2) AND term = ANY($3)`, c.key(), eras, open)
	for term, size := range sizes {
		g.lists[term].postings = slices.Grow(g.lists[term].postings, min(size, g.quota))
	}
	slices.SortFunc(rows, func(a, b row) int { return int(b.era - a.era) })
	for _, r := range rows {
		l := g.lists[r.term]
		for end := len(r.postings); end > 0 && l.horizon == 0; end -= postingSize {
			g.take(l, readPosting(r.era, r.postings[end-postingSize:]))
		}
	}
}
