package search

import (
	"maps"
	"math"
	"slices"

	"aboard/internal/db"
)

const (
	// maxPostings bounds the postings that a query reads, newest first, shared among its terms. A rare term is read
	// in full. A common one is cut short, and adds little to a score anyway.
	maxPostings        = 24 << 10
	maxPostingsPerTerm = 8 << 10
	// maxLookupPostings is smaller: with one word, no older text can rank higher by matching more terms.
	maxLookupPostings = 1 << 10
	firstEras         = 8
)

// postingList is the postings of one term, newest first.
type postingList struct {
	term
	postings []posting
	// readable counts the postings seen that the caller may read, and wanted those that pass its filters too.
	readable, wanted int
	// cutoff is the seq below which nothing was read, or 0 if the whole list was.
	cutoff int64
	idf    float64
}

// postingCollector collects the postings of a question's terms.
type postingCollector struct {
	lists map[int64]*postingList
	// places has those that the caller may read, and says whether it asked for each.
	places map[uint32]bool
	author uint32
	quota  int
}

func (g *postingCollector) add(l *postingList, p posting) {
	asked, readable := g.places[p.place]
	if !readable || l.cutoff != 0 {
		return
	}
	l.readable++
	if !asked {
		return
	}
	l.postings = append(l.postings, p)
	if g.author == 0 || p.author == g.author {
		l.wanted++
		if l.wanted == g.quota {
			l.cutoff = p.seq
		}
	}
}

// loadPostings reads the lists of a question's terms, and gives the mean length of a text.
func (c Corpus) loadPostings(tx *db.Tx, q *question, scope Scope) (lists []*postingList, meanLength float64) {
	g := postingCollector{
		lists:  map[int64]*postingList{},
		places: map[uint32]bool{},
		author: scope.authorHash(),
		quota:  min(maxPostingsPerTerm, maxPostings/len(q.terms)),
	}
	if q.lookup {
		g.quota = min(g.quota, maxLookupPostings)
	}
	for place, asked := range scope.Places {
		g.places[shortHash(place)] = asked || g.places[shortHash(place)]
	}
	for _, t := range q.terms {
		g.lists[t.hash] = &postingList{term: t}
		lists = append(lists, g.lists[t.hash])
	}

	indexed := c.checkpoint(tx)
	all := indexed
	counts := map[int64]uint8{}
	for _, doc := range slices.Backward(c.after(tx, indexed.seq, math.MaxInt32)) {
		p := doc.analyze(counts)
		all = checkpoint{max(all.seq, doc.Seq), all.docs + 1, all.length + int64(p.length)}
		for _, l := range lists {
			p.count = counts[l.hash]
			if p.count > 0 {
				g.add(l, p)
			}
		}
	}
	for newest, span := indexed.seq/eraSize, int64(firstEras); newest >= 0 && indexed.docs > 0; span *= 2 {
		oldest := max(0, newest-span+1)
		c.readEras(tx, &g, oldest, newest)
		newest = -1
		if oldest > 0 {
			// A restored board has a long run of eras with nothing in them.
			tx.Row([]any{&newest},
				`SELECT era FROM search_terms WHERE corpus = $1 AND era < $2 ORDER BY era DESC LIMIT 1`,
				c.key(), oldest)
		}
	}

	for _, l := range lists {
		// Count only readable postings, so that hidden texts do not affect the order of the results.
		docFrequency := float64(l.readable) * float64(all.seq+1) / float64(all.seq+1-l.cutoff)
		docFrequency = min(docFrequency, float64(all.docs))
		l.idf = math.Pow(math.Log(1+(float64(all.docs)-docFrequency+0.5)/(docFrequency+0.5)), idfPower)
	}
	return lists, max(1, float64(all.length)/max(1, float64(all.docs)))
}

// readEras adds to the lists that are not full yet.
func (c Corpus) readEras(tx *db.Tx, g *postingCollector, oldest, newest int64) {
	open := slices.DeleteFunc(slices.Collect(maps.Keys(g.lists)),
		func(term int64) bool { return g.lists[term].cutoff != 0 })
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
		for end := len(r.postings); end > 0 && l.cutoff == 0; end -= postingSize {
			g.add(l, readPosting(r.era, r.postings[end-postingSize:]))
		}
	}
}
