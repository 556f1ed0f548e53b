package search_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"aboard/internal/db"
	"aboard/internal/search"
	"aboard/internal/store"
)

// The earlier words are the commoner.
var vocabulary = strings.Fields(`the deploy pool deployed connection of deploying ada cache anyone yesterday pools
	api-key signin auth/token zebra walnut kafka`)

// history is a random board, and a copy of its texts for the plain ranking.
type history struct {
	*talk
	random *rand.Rand
	texts  []*text
}

func (h *history) pick(choices ...string) string { return choices[h.random.IntN(len(choices))] }

func (h *history) words(count int) (list []string) {
	for range count {
		list = append(list, vocabulary[int(math.Pow(h.random.Float64(), 2)*float64(len(vocabulary)))])
	}
	return list
}

func (h *history) body() string {
	body := strings.Join(h.words(1+h.random.IntN(8)), " ")
	return h.pick(body, body, strings.ToUpper(body), body+"?", "ok")
}

func (h *history) post(count int) {
	var posted []*text
	h.write(func(tx *store.Tx) {
		for range count {
			m := store.Message{
				Channel: h.pick("main", "main", "side", "private"), Author: h.pick("ada", "bob", "codex"),
				Body: h.body(),
			}
			if len(h.texts) > 0 && h.random.IntN(5) == 0 {
				m.ReplyTo = h.texts[h.random.IntN(len(h.texts))].seq
			}
			tx.AddMessage(&m)
			t := &text{seq: m.Seq, n: m.N, replyTo: m.ReplyTo, place: m.Channel, author: m.Author}
			t.set(m.Body)
			posted = append(posted, t)
		}
	})
	h.texts = append(h.texts, posted...)
}

// edit deletes some texts and redacts others, in one go as a redaction does.
func (h *history) edit() {
	h.write(func(tx *store.Tx) {
		for range 4 {
			i := h.random.IntN(len(h.texts))
			h.Remove(tx.DB, h.texts[i].seq)
			tx.DeleteMessage(h.texts[i].seq)
			h.texts = slices.Delete(h.texts, i, i+1)
		}
		secret, masked := strings.Join(h.words(2), " "), map[int64]string{}
		for _, t := range h.texts {
			if strings.Contains(t.body, secret+" ") {
				t.set(strings.ReplaceAll(t.body, secret+" ", "[redacted] "))
				masked[t.seq] = t.body
			}
		}
		h.Rewrite(tx.DB, slices.Collect(maps.Keys(masked)), func() {
			for seq, body := range masked {
				tx.DB.Exec(`UPDATE messages SET body = $2 WHERE board = 'board' AND seq = $1`, seq, body)
			}
		})
	})
}

func (h *history) query() query {
	q := query{words: h.words([]int{1, 1, 2, 2, 3, 4, 7}[h.random.IntN(7)])}
	switch h.random.IntN(8) {
	case 0:
		q.words = append([]string{"when"}, q.words...)
	case 1, 2:
		q.quoted = min(len(q.words), 1+h.random.IntN(2))
	case 3:
		own := h.texts[h.random.IntN(len(h.texts))].body
		q.words = strings.Fields(strings.ToLower(strings.NewReplacer("?", "", "[redacted]", "the").Replace(own)))
	}
	return q
}

func (h *history) scope() search.Scope {
	in := scope()
	switch h.random.IntN(6) {
	case 0:
		in.Author = h.pick("ada", "bob")
	case 1:
		in.Places["main"] = false
	case 2:
		in.Places["private"] = true
	}
	return in
}

func (h *history) check() {
	q, in := h.query(), h.scope()
	h.Talk = h.random.IntN(4) > 0
	want := rankPlainly(h.texts, q, in, h.Talk)
	all := h.find(q.String(), in, len(h.texts)+1)
	if len(all) != len(want) || len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		h.Fatalf("%s in %v, talk %v:\n got %v\nwant %v", q, in, h.Talk, all, want)
	}
	for i, seq := range all {
		// Two texts may change places if only rounding tells their scores apart.
		at := slices.IndexFunc(want, func(hit plainHit) bool { return hit.seq == seq })
		if at < 0 || want[at].tier != want[i].tier || math.Abs(want[at].score-want[i].score) > 1e-9 {
			h.Fatalf("%s in %v, talk %v: result %d is %d\n got %v\nwant %v", q, in, h.Talk, i, seq, all, want)
		}
	}
	for _, count := range []int{1, 2 + h.random.IntN(30)} {
		if got := h.find(q.String(), in, count); !slices.Equal(got, all[:min(count, len(all))]) {
			h.Fatalf("%s in %v, talk %v: the top %d are %v, of %v", q, in, h.Talk, count, got, all)
		}
	}
}

// stored gives the index as it is in the database.
func (k *talk) stored() map[string]string {
	rows := map[string]string{}
	k.write(func(tx *store.Tx) {
		var era, term int64
		var row []byte
		tx.DB.Each([]any{&era, &term, &row}, func() { rows[fmt.Sprint(era, " ", term)] = string(row) },
			`SELECT era, term, postings FROM search_terms`)
		rows["totals"] = fmt.Sprint(db.Values[int64](tx.DB,
			`SELECT docs FROM search_marks UNION ALL SELECT length FROM search_marks`))
	})
	return rows
}

func TestThePrunedRankingIsThePlainOne(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &history{talk: newTalk(t), random: rand.New(rand.NewPCG(seed, 1))}
			// Each round's texts lie on both sides of the end of an era.
			for _, era := range []int64{1, 2, 3, 5, 45} {
				h.skipTo(era<<14 - 25)
				h.post(30)
				if h.random.IntN(3) > 0 {
					h.index()
				}
				h.post(20)
				h.edit()
				for range 25 {
					h.check()
				}
			}

			// Nothing of a deleted or redacted text is left in the index.
			h.index()
			kept := h.stored()
			h.write(func(tx *store.Tx) {
				tx.DB.Exec(`DELETE FROM search_terms`)
				tx.DB.Exec(`DELETE FROM search_marks`)
			})
			if h.index(); !maps.Equal(kept, h.stored()) {
				t.Error("the index differs from a rebuilt one")
			}
		})
	}
}
