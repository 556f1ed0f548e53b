package search_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/search"
	"aboard/internal/store"
)

// talk is a board with the channels main and side, which the searcher reads, and private, which it does not.
type talk struct {
	testing.TB
	search.Corpus
	store *store.Store
}

func newTalk(t testing.TB) *talk {
	t.Helper()
	database, err := db.Open(t.Context(), db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = database.Close() })
	k := &talk{t, search.Transcript("board"), store.New(database, time.Now, slog.Default())}
	err = k.store.WriteGlobal(t.Context(), "board", func(g *store.GlobalTx) error {
		g.CreateBoard("board", "board")
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func (k *talk) write(fn func(*store.Tx)) {
	k.Helper()
	err := k.store.Write(k.Context(), "board", func(tx *store.Tx) error {
		fn(tx)
		return nil
	})
	if err != nil {
		k.Fatal(err)
	}
}

func (k *talk) add(messages ...store.Message) (last int64) {
	k.Helper()
	k.write(func(tx *store.Tx) {
		for _, m := range messages {
			tx.AddMessage(&m)
			last = m.Seq
		}
	})
	return last
}

func (k *talk) say(channel, author, body string) int64 {
	return k.add(store.Message{Channel: channel, Author: author, Body: body})
}

func (k *talk) fill(count int, channel, body string) {
	k.add(slices.Repeat([]store.Message{{Channel: channel, Author: "bob", Body: body}}, count)...)
}

// skipTo leaves a gap in the seqs, as events do.
func (k *talk) skipTo(seq int64) {
	k.write(func(tx *store.Tx) {
		for tx.Seq() < seq {
			tx.NextSeq()
		}
	})
}

func (k *talk) index() {
	k.write(func(tx *store.Tx) {
		for k.Behind(tx.DB, 0) {
			k.Advance(tx.DB)
		}
	})
}

func scope() search.Scope {
	return search.Scope{
		Places: map[string]bool{"main": true, "side": true},
		Authors: []search.Author{
			{ID: "ada", Handle: "ada"},
			{ID: "bob", Handle: "bob"},
			{ID: "codex", Handle: "codex-api"},
		},
	}
}

func (k *talk) find(query string, in search.Scope, count int) (seqs []int64) {
	k.Helper()
	err := k.store.DB.Read(k.Context(), func(tx *db.Tx) error {
		seqs = k.Find(tx, query, in, count)
		return nil
	})
	if err != nil {
		k.Fatal(err)
	}
	return seqs
}

func (k *talk) wantFirst(query string, seq int64) {
	k.Helper()
	if got := k.find(query, scope(), 10); len(got) == 0 || got[0] != seq {
		k.Errorf("%q finds %v, want %d first", query, got, seq)
	}
}

func (k *talk) wantOnly(query string, seqs ...int64) {
	k.Helper()
	if got := k.find(query, scope(), 10); !slices.Equal(got, seqs) {
		k.Errorf("%q finds %v, want %v", query, got, seqs)
	}
}

func TestAnIdentifierFindsItselfAndNotItsRelatives(t *testing.T) {
	k := newTalk(t)
	exact := k.say("main", "ada", "I am taking migration-028 today, along with a good many other small chores")
	k.say("main", "bob", "migration-029 is a migration after a migration")
	path := k.say("main", "bob", "the bug is in internal/auth/token.go:42")
	k.say("main", "bob", "auth auth token token")
	k.wantOnly("migration-028", exact)
	k.wantOnly("MIGRATION_028", exact)
	k.wantFirst("who has migration-028?", exact)
	k.wantOnly("auth/token.go", path)
}

func TestAWordAsTypedComesBeforeItsOtherForms(t *testing.T) {
	k := newTalk(t)
	typed := k.say("main", "ada", "the universal build is a long story that nobody wants to hear again")
	other := k.say("side", "ada", "university")
	k.wantOnly("universal", typed, other)
}

func TestTheWordsThatPutAQuestionCountForLittle(t *testing.T) {
	k := newTalk(t)
	rare := k.say("main", "ada", "the zebra is back")
	k.fill(20, "main", "chatter")
	framed := k.say("side", "bob", "did anyone say anything?")
	k.wantFirst("did anyone say anything about a zebra?", rare)
	k.wantFirst("anyone", framed)
}

func TestAQuotedPhraseComesFirst(t *testing.T) {
	k := newTalk(t)
	phrase := k.say("main", "ada", "we saw Connection  reset in the logs of several different workers last night")
	k.say("side", "bob", "reset the connection, peer")
	k.wantFirst(`peer "connection reset"`, phrase)
}

func TestAnAnswerIsFoundByItsQuestionButNotByAWord(t *testing.T) {
	k := newTalk(t)
	asked := k.say("main", "ada", "which port does staging use?")
	k.say("side", "bob", "unrelated")
	answer := k.say("main", "bob", "8443")
	k.fill(20, "main", "chatter")
	cited := k.add(store.Message{Channel: "main", Author: "codex", Body: "9443 now", ReplyTo: asked})
	k.wantOnly("staging port", asked, cited, answer)
	k.wantOnly("staging", asked)
}

func TestNamingAnActorFavoursWhatItWrote(t *testing.T) {
	k := newTalk(t)
	ada := k.say("main", "ada", "the cache should go")
	codex := k.say("side", "codex", "the cache can stay")
	k.fill(20, "main", "chatter")
	k.say("main", "bob", "ada, the cache!")
	k.wantFirst("what is Ada's view of the cache", ada)
	k.wantFirst("@codex-api cache", codex)
}

func TestWhatTheIndexLeavesOutIsStillFound(t *testing.T) {
	k := newTalk(t)
	hamlet := k.say("main", "ada", "To be or not to be")
	arrow := k.say("main", "ada", "use => here")
	k.say("private", "ada", "to be or not => to be")
	k.index()
	k.wantOnly("to be or not", hamlet)
	k.wantOnly("=>", arrow)
}

func TestUnreadableTextsDoNotChangeTheOrder(t *testing.T) {
	k := newTalk(t)
	older, newer := k.say("main", "ada", "apple"), k.say("side", "ada", "banana")
	k.fill(50, "private", "banana")
	k.index()
	k.wantOnly("banana apple", newer, older)
}

func TestAnOldTextIsFoundAcrossEmptyEras(t *testing.T) {
	k := newTalk(t)
	old := k.say("side", "ada", "deploy zebra")
	k.fill(2100, "main", "deploy")
	k.skipTo(1_200_000)
	newest := k.say("main", "bob", "deploy")
	k.index()
	k.wantFirst("deploy zebra", old)
	k.wantFirst("deploy", newest)

	long := []string{"deploy"}
	for i := range 47 {
		long = append(long, fmt.Sprint("x", i))
	}
	if got := k.find(strings.Join(long, " "), scope(), 5000); len(got) != 2102 {
		t.Errorf("%d of 2102 messages were ranked", len(got))
	}
	byAda, inSide := scope(), scope()
	byAda.Author, inSide.Places["main"] = "ada", false
	for _, narrowed := range []search.Scope{byAda, inSide} {
		if got := k.find(strings.Join(long, " "), narrowed, 10); !slices.Equal(got, []int64{old}) {
			t.Errorf("a filter finds %v", got)
		}
	}
}

func TestNoNumberOfNewerTextsHidesTheBest(t *testing.T) {
	const own = "the nightly export job fails whenever replica lag exceeds thirty seconds because our cursor " +
		"expires before batch seven"
	for name, c := range map[string]struct {
		best, newer string
		count       int
		queries     []string
	}{
		"a phrase": {
			"after a long look at all the graphs we blame the connection pool for last night's outage",
			"pool connection", 3000, []string{`"connection pool"`, `graphs "connection pool"`, "connection pool"},
		},
		"a form": {
			"we are deploying the new build to every region once the tests have passed",
			"deployed deployed", 3000, []string{"deploying", `about "deploying"`},
		},
		"its own text": {
			own, "nightly export job fails", 8000, []string{own, strings.Replace(own, "seven", "nine", 1)},
		},
		"common words": {
			"To be or not => to be", "be to, not or", 2100, []string{"to be or not", "=>", `who said "to be or not"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := newTalk(t)
			best := k.say("main", "ada", c.best)
			k.fill(c.count, "main", c.newer)
			k.index()
			for _, query := range c.queries {
				k.wantFirst(query, best)
			}
		})
	}
}

func TestALoneWordHasAllItsResults(t *testing.T) {
	k := newTalk(t)
	k.fill(1500, "main", "the walnut")
	k.index()
	k.fill(700, "side", "the walnut")
	for _, query := range []string{"walnut", "the"} {
		got := k.find(query, scope(), 3000)
		slices.Reverse(got)
		if len(slices.Compact(got)) != 2200 || !slices.IsSorted(got) {
			t.Errorf("%q finds %d of 2200, or not the newest first", query, len(got))
		}
	}
}

func TestTextsWithNothingToDoWithTheQuestionAreLeftOut(t *testing.T) {
	k := newTalk(t)
	k.fill(30, "side", "the build is green")
	k.say("main", "bob", "did anyone mention lunch?")
	k.say("main", "codex", "ada is away")
	about := k.say("main", "bob", "redis evicts the cache at each build")
	k.say("main", "ada", "good morning")
	k.wantOnly("did anyone mention redis?", about)
	k.wantOnly("what did ada say about redis", about)
	k.wantOnly("why does redis evict at each build", about)
	k.wantOnly("did anyone mention kafka")

	asked := k.say("main", "bob", "who has the cache?")
	k.say("main", "codex", "back in five")
	k.wantOnly("redis cache eviction", about, asked)
}

func TestASearchStopsWhenItsCallerGoes(t *testing.T) {
	k := newTalk(t)
	k.say("main", "ada", "the walnut cake")
	k.index()
	for _, query := range []string{"walnut", "walnut cake", "the"} {
		ctx, cancel := context.WithCancel(t.Context())
		err := k.store.DB.Read(ctx, func(tx *db.Tx) error {
			cancel()
			t.Errorf("%q went on, and found %v", query, k.Find(tx, query, scope(), 10))
			return nil
		})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%q: %v", query, err)
		}
	}
}

func TestResultsAreTheSameWhetherIndexedRewrittenOrRebuilt(t *testing.T) {
	k, random := newTalk(t), rand.New(rand.NewPCG(3, 4))
	vocabulary := strings.Fields("alpha beta gamma delta sign-in auth/token.go 数据库 ready? ada deploys the")
	text := func() (s string) {
		for range 1 + random.IntN(4) {
			s += vocabulary[random.IntN(len(vocabulary))] + " "
		}
		return s
	}
	for round := range 8 {
		var batch []store.Message
		for range 40 {
			batch = append(batch, store.Message{
				Channel: []string{"main", "side", "private"}[random.IntN(3)], Author: "ada", Body: text(),
			})
		}
		last := k.add(batch...)
		if round%2 == 0 {
			k.index()
		}
		for range 5 {
			gone, changed, body := 1+random.Int64N(last), 1+random.Int64N(last), text()
			k.write(func(tx *store.Tx) {
				k.Remove(tx.DB, gone)
				tx.DeleteMessage(gone)
				k.Rewrite(tx.DB, []int64{changed}, func() {
					tx.DB.Exec(`UPDATE messages SET body = $2 WHERE board = 'board' AND seq = $1`, changed, body)
				})
			})
		}
	}
	queries := append([]string{"alpha beta", "is gamma ready", "what did ada say of delta"}, vocabulary...)
	answers := func() (all [][]int64) {
		for _, query := range queries {
			all = append(all, k.find(query, scope(), 300))
		}
		return all
	}
	kept := answers()
	k.write(func(tx *store.Tx) {
		tx.DB.Exec(`DELETE FROM search_terms`)
		tx.DB.Exec(`DELETE FROM search_marks`)
	})
	unindexed := answers()
	k.index()
	rebuilt := answers()
	for i, query := range queries {
		if len(kept[i]) == 0 || !slices.Equal(kept[i], unindexed[i]) || !slices.Equal(kept[i], rebuilt[i]) {
			t.Errorf("%q\n     kept %v\nunindexed %v\n  rebuilt %v", query, kept[i], unindexed[i], rebuilt[i])
		}
		if first := k.find(query, scope(), 7); !slices.Equal(first, kept[i][:7]) {
			t.Errorf("%q: the first page %v is not the start of %v", query, first, kept[i])
		}
	}
}

func TestMatchesMarksWholeWordsOnce(t *testing.T) {
	text := "We deployed auth/token.go to the Café, 数据库也是"
	var marked []string
	for _, span := range search.Matches("the deploy of token.go cafe 数据库", text) {
		marked = append(marked, text[span[0]:span[1]])
	}
	if want := []string{"deployed", "token.go", "Café", "数据库"}; !slices.Equal(marked, want) {
		t.Errorf("got %q, want %q", marked, want)
	}
}

func FuzzNoQuestionIsAnError(f *testing.F) {
	k := newTalk(f)
	hidden := k.say("private", "ada", `NEAR(a b) AND "x" OR c++ 数据 ﾃﾞｰﾀ`)
	k.say("main", "ada", `NEAR(a b) AND "x" OR c++ 数据 ﾃﾞｰﾀ?`)
	k.index()
	for _, seed := range []string{
		`"`, `NEAR(a b`, `a:* & !b`, `'; --`, `%_\`, "\x00", "\xff\xfe", "``“", "c#+", "\u0301", "ﾞ数", " ",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		if slices.Contains((&talk{t, k.Corpus, k.store}).find(query, scope(), 10), hidden) {
			t.Fatal("it found a private message")
		}
		end := 0
		for _, span := range search.Matches(query, query) {
			if span[0] < end || span[1] <= span[0] ||
				utf8.ValidString(query) && !utf8.ValidString(query[span[0]:span[1]]) {
				t.Fatalf("the span %v follows %d", span, end)
			}
			end = span[1]
		}
	})
}
