//go:build unix

package proofs

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

const (
	writers = 6
	// lastWord is the final post, which tells the readers to stop.
	lastWord = "@mate that is all"
)

// workload keeps agents posting while a test injects faults. Every post addresses @mate, whose hands each receive words
// in a different way.
type workload struct {
	t       *testing.T
	cl      *cluster
	mate    *client.Client
	posters []*client.Client
	quit    atomic.Bool
	writing sync.WaitGroup
	reading sync.WaitGroup

	acks, retries, unavailable atomic.Int64

	mu    sync.Mutex
	acked map[int64]string // the body of each acknowledged post, by seq

	streamed [3][]int64 // by streams that resume
	listed   []int64    // by inbox waits
	told     []int64    // by since
	retold   []int64    // by since, to a client that sends X-Aboard-Call
	taken    []int64    // by inbox waits that acknowledge, also with X-Aboard-Call
}

func startWorkload(t *testing.T, cl *cluster) *workload {
	l := &workload{t: t, cl: cl, mate: cl.agent("mate"), acked: map[int64]string{}}
	for i := range writers {
		l.posters = append(l.posters, cl.agent(fmt.Sprint("writer", i)))
	}
	for _, key := range []string{"waits", "polls", "sleeps", "retries", "acks"} {
		must(hand(l.mate, key).Whoami(t.Context(), false))(t)
	}
	start := must(cl.owner.Post(t.Context(), "deck", wire.Post{Body: "begin"}))(t).Message.Seq
	t.Cleanup(func() { l.writing.Wait(); l.reading.Wait() })

	for i := range l.streamed {
		l.reading.Go(func() { l.stream(i, start) })
	}
	l.reading.Go(l.wait)
	l.reading.Go(func() {
		l.retold = l.pollWithRetries("retries", client.Request{Method: http.MethodGet, Path: "/v1/whoami"})
	})
	l.reading.Go(func() {
		l.taken = l.pollWithRetries("acks", client.Request{
			Method: http.MethodPost, Path: "/v1/inbox", Body: wire.InboxQuery{Ack: true, Wait: 60},
		})
	})
	l.writing.Go(l.poll)
	for i := range l.posters {
		l.writing.Go(func() { l.post(i) })
	}
	return l
}

// retry repeats a call while a node or the database is unavailable. Any other error fails the test.
func retry[T any](l *workload, call func(context.Context) (T, error)) (answer T, ok bool) {
	for ctx := l.t.Context(); ctx.Err() == nil; time.Sleep(15 * time.Millisecond) {
		answer, err := call(ctx)
		if err == nil {
			return answer, true
		}
		if !client.IsTransient(err) || fault.Is(err, fault.Internal) {
			l.t.Errorf("a request was refused: %v", err)
			break
		}
		if fault.Is(err, fault.Unavailable) {
			l.unavailable.Add(1)
		}
	}
	return answer, false
}

func (l *workload) post(writer int) {
	c, random := l.posters[writer], newRand(100+writer)
	for n := 0; !l.quit.Load(); n++ {
		key := fmt.Sprintf("w%dn%d", writer, n)
		post := wire.Post{Body: "@mate " + key + strings.Repeat(" ahoy", random.IntN(60))}
		direct, retried := random.IntN(3) == 0, false
		posted, ok := retry(l, func(ctx context.Context) (posted *wire.Posted, err error) {
			if direct {
				posted, err = c.DMOnce(ctx, wire.DM{To: "mate", Post: post}, key)
			} else {
				posted, err = c.PostOnce(ctx, "deck", post, key)
			}
			retried = retried || err != nil
			return posted, err
		})
		if !ok {
			return
		}
		if retried {
			l.retries.Add(1)
		}
		l.recordAck(posted.Message.Seq, post.Body)
	}
}

func (l *workload) recordAck(seq int64, body string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if other, taken := l.acked[seq]; taken {
		l.t.Errorf("seq %d was given to both %.20q and %.20q", seq, other, body)
	}
	l.acked[seq] = body
	l.acks.Add(1)
}

func (l *workload) stream(i int, after int64) {
	for event, err := range hand(l.mate, "streams").Stream(l.t.Context(), client.StreamQuery{After: &after}) {
		if err != nil {
			l.t.Errorf("a stream was refused: %v", err)
			return
		}
		if data, _ := event.Decode(); event.Name == wire.EventMessageCreated {
			if l.streamed[i] = append(l.streamed[i], event.Seq); *data.Message.Body == lastWord {
				return
			}
		}
	}
}

func (l *workload) wait() {
	for after := int64(0); ; {
		inbox, ok := retry(l, func(ctx context.Context) (*wire.Inbox, error) {
			return hand(l.mate, "waits").Inbox(ctx, wire.InboxQuery{Wait: 60, After: after, Limit: new(200)})
		})
		if !ok {
			return
		}
		for _, word := range inbox.Items {
			if after, l.listed = word.Seq, append(l.listed, word.Seq); word.Body == lastWord {
				return
			}
		}
	}
}

func (l *workload) poll() {
	for !l.quit.Load() {
		me, ok := retry(l, func(ctx context.Context) (*wire.Whoami, error) {
			return hand(l.mate, "polls").Whoami(ctx, false)
		})
		if !ok {
			return
		}
		l.told = append(l.told, seqs(me.Since.Addressed)...)
		time.Sleep(5 * time.Millisecond)
	}
}

// pollWithRetries repeats a request until it sees lastWord. A retry reuses the X-Aboard-Call of its first attempt.
func (l *workload) pollWithRetries(key string, r client.Request) (heard []int64) {
	for n := 0; ; n++ {
		r.Call = fmt.Sprint(n)
		answer, ok := retry(l, func(ctx context.Context) (*wire.Inbox, error) {
			return client.Do[wire.Inbox](ctx, hand(l.mate, key), r)
		})
		if !ok {
			return heard
		}
		// An inbox call ignores since: a word that did not fit its page is listed by the next call.
		words := answer.Items
		if r.Body == nil {
			words = answer.Since.Addressed
		}
		for _, word := range words {
			if heard = append(heard, word.Seq); word.Body == lastWord {
				return heard
			}
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// advance returns once this many more posts have been acknowledged.
func (l *workload) advance(posts int) {
	l.t.Helper()
	// The timeout restarts with each post, so this fails on a board that is stuck and not on a machine that is slow.
	for goal := l.acks.Load() + int64(posts); l.acks.Load() < goal && !l.t.Failed(); {
		last := l.acks.Load()
		eventually(l.t, "a post to be acknowledged", func() bool { return l.acks.Load() > last || l.t.Failed() })
	}
	if l.t.Failed() {
		l.t.FailNow()
	}
}

// finish stops the workload, and checks that every reader got every acknowledged post once, in order.
func (l *workload) finish() {
	t := l.t
	t.Helper()
	l.quit.Store(true)
	l.waitFor("the writers", &l.writing)
	last, ok := retry(l, func(ctx context.Context) (*wire.Posted, error) {
		return l.cl.owner.PostOnce(ctx, "deck", wire.Post{Body: lastWord}, "last")
	})
	if !ok {
		t.FailNow()
	}
	l.recordAck(last.Message.Seq, lastWord)
	l.waitFor("the readers to see the last word", &l.reading)
	want := slices.Sorted(maps.Keys(l.acked))

	stored := transcript(t, l.cl.owner, "deck")[1:]
	for i := range l.posters {
		stored = append(stored, transcript(t, hand(l.mate, "streams"), fmt.Sprint("@writer", i))...)
	}
	var kept []int64
	for _, m := range stored {
		if kept = append(kept, m.Seq); *m.Body != l.acked[m.Seq] {
			t.Errorf("message %d is %.30q, but was acknowledged as %.30q", m.Seq, *m.Body, l.acked[m.Seq])
		}
	}
	slices.Sort(kept)
	assertSeqs(t, "stored", kept, want)
	for _, streamed := range l.streamed {
		assertSeqs(t, "streamed", streamed, want)
	}
	assertSeqs(t, "listed by inbox waits", l.listed, want)
	assertSeqs(t, "told to a hand that names its calls", l.retold, want)
	assertSeqs(t, "acknowledged by a hand that names its calls", l.taken, want)
	assertSeqs(t, "told to a hand that slept through it all", l.drainSince("sleeps"), want)

	// Without X-Aboard-Call, a response that is lost in a crash has already moved the cursor. Its words must still be
	// in the inbox.
	told := slices.Concat(l.told, l.drainSince("polls"))
	assertSeqs(t, "told by since, which never repeats", told, slices.Compact(slices.Sorted(slices.Values(told))))
	assertSeqs(t, "waiting for the hand that polled", l.drainInbox("polls", len(want)), want)
	t.Logf("%d posts acknowledged, %d of them after a retry; "+
		"%d words were in answers that never arrived, and were still in the inbox",
		len(want), l.retries.Load(), len(want)-len(told))
}

func (l *workload) waitFor(what string, group *sync.WaitGroup) {
	l.t.Helper()
	var done atomic.Bool
	go func() { group.Wait(); done.Store(true) }()
	eventually(l.t, what, done.Load)
}

func (l *workload) drainSince(key string) (told []int64) {
	for {
		words := must(hand(l.mate, key).Whoami(l.t.Context(), false))(l.t).Since.Addressed
		if len(words) == 0 {
			return told
		}
		told = append(told, seqs(words)...)
	}
}

func (l *workload) drainInbox(key string, count int) (listed []int64) {
	for more := true; more; {
		inbox := must(hand(l.mate, key).Inbox(l.t.Context(), wire.InboxQuery{Ack: true, Limit: new(200)}))(l.t)
		if listed, more = append(listed, seqs(inbox.Items)...), inbox.More; inbox.Waiting != count-len(listed) {
			l.t.Fatalf("waiting is %d with %d of %d words handled", inbox.Waiting, len(listed), count)
		}
	}
	return listed
}

func seqs(words []wire.Word) (all []int64) {
	for _, word := range words {
		all = append(all, word.Seq)
	}
	return all
}

// assertSeqs compares two long lists of seqs, and reports the first difference.
func assertSeqs(t *testing.T, what string, got, want []int64) {
	t.Helper()
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	if i < max(len(got), len(want)) {
		t.Errorf("%s: %d messages, want %d; from place %d on they are %v, want %v",
			what, len(got), len(want), i, got[i:min(i+5, len(got))], want[i:min(i+5, len(want))])
	}
}
