package search

import "math"

// weights says what each term of a question is worth.
type weights struct {
	terms []term
	worth []float64
	// found and missing count the telling terms that some text has, and that none has.
	found, missing int
	// rarest and total are the highest worth and the summed worth of those found.
	rarest, total float64
}

// weigh counts only the texts that the caller may read, so that the words of others do not affect the results.
func weigh(r *reader, q *question, readable map[uint32]bool) weights {
	counts := make([]float64, len(q.terms))
	if len(q.terms) == 1 {
		counts[0] = 1 // Any count gives the same order.
	} else {
		for _, rows := range r.eras(q.termKeys()) {
			for i, t := range q.terms {
				for row := rows[t.term]; len(row) > 0; row = row[postingSize:] {
					if _, found := readable[readPlace(row)]; found {
						counts[i]++
					}
				}
			}
		}
	}
	w := weights{terms: q.terms}
	docs, _ := r.totals()
	for i, t := range q.terms {
		worth := t.weight * math.Pow(math.Log(1+(docs-counts[i]+0.5)/(counts[i]+0.5)), idfPower)
		w.worth = append(w.worth, worth)
		if t.telling && counts[i] > 0 {
			w.found, w.rarest, w.total = w.found+1, max(w.rarest, worth), w.total+worth
		} else if t.telling {
			w.missing++
		}
	}
	return w
}
