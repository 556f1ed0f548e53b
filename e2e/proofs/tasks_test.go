//go:build unix

package proofs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"aboard/internal/client"
	"aboard/internal/wire"
)

// taskGraph is what the hands know of their work, apart from the board.
type taskGraph struct {
	needs map[int64][]int64

	mu       sync.Mutex
	working  map[int64]string // the hand that is at each task
	finished map[int64]int    // how often each was worked to its end
	deaths   int
}

func (g *taskGraph) begin(task int64, hand string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if other := g.working[task]; other != "" || g.finished[task] > 0 {
		return fmt.Errorf("%s got task %d, which %q has and was finished %d times", hand, task, other, g.finished[task])
	}
	for _, need := range g.needs[task] {
		if g.finished[need] == 0 {
			return fmt.Errorf("%s got task %d before %d, which it needs", hand, task, need)
		}
	}
	g.working[task] = hand
	return nil
}

func (g *taskGraph) end(task int64, died bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.working, task)
	if died {
		g.deaths++
	} else {
		g.finished[task]++
	}
}

// work takes and finishes tasks until ctx ends. Now and then its session dies with a task, and a new one begins.
func (g *taskGraph) work(ctx context.Context, agent *client.Client, name string, random *rand.Rand, done func()) error {
	for life := 0; ; life++ {
		c := hand(agent, fmt.Sprint(name, "-", life))
		c.RetryFor = time.Minute
		for died := false; !died; {
			taken, err := c.TakeTask(ctx, wire.TakeTask{})
			if err == nil && taken.Task == nil {
				_, _ = c.Await(ctx, wire.InboxQuery{Ack: true, Wait: 2}) // However it ends, the hand asks again.
			}
			if err == nil && taken.Task != nil {
				died, err = g.do(ctx, c, taken.Task.Seq, random)
				if !died && err == nil {
					done()
				}
			}
			if err != nil {
				return err
			}
		}
	}
}

func (g *taskGraph) do(ctx context.Context, c *client.Client, task int64, random *rand.Rand) (died bool, err error) {
	if err := g.begin(task, c.Hand); err != nil {
		return false, err
	}
	time.Sleep(time.Duration(random.IntN(10)) * time.Millisecond)
	fate := random.IntN(12)
	g.end(task, fate < 2)
	switch fate {
	case 0: // The next session on its machine closes its hand.
		_, err = client.Do[wire.Done](ctx, c, client.Request{Method: "DELETE", Path: "/v1/hand", Safe: true})
	case 1: // Nobody notices, and its status runs out.
		_, err = c.SetStatus(ctx, wire.SetStatus{Text: new("half way"), TTL: new(1)})
	default:
		_, err = c.Post(ctx, "shop",
			wire.Post{Body: "finished", ReplyTo: wire.Ref(strconv.FormatInt(task, 10)), Done: new(true)})
	}
	return fate < 2, err
}

func TestSixteenHandsDoAGraphOfTasksOnceEachWhileHandsAndNodesAreKilled(t *testing.T) {
	t.Parallel()
	const size = 200
	cl, random := startCluster(t, newStore(t), min(2, maxNodes())), newRand(300)
	handles := strs("claude-shop", "codex-shop", "gemini-shop", "qwen-shop")
	var agents []*client.Client
	for _, handle := range handles {
		agents = append(agents, cl.agent(handle))
	}
	g := &taskGraph{needs: map[int64][]int64{}, working: map[int64]string{}, finished: map[int64]int{}}
	var all []int64
	for i := range size {
		post := wire.Post{Body: fmt.Sprint("job ", i), Task: true}
		if random.IntN(2) == 0 {
			post.Body += " @" + handles[random.IntN(len(handles))]
		}
		for range min(random.IntN(4), i) {
			post.Needs = append(post.Needs, all[random.IntN(i)])
		}
		seq := must(cl.owner.Post(t.Context(), "shop", post))(t).Message.Seq
		all, g.needs[seq] = append(all, seq), post.Needs
	}

	running, stop := context.WithCancel(t.Context())
	hands, ctx := errgroup.WithContext(running)
	var done atomic.Int64
	for i := range 16 {
		hands.Go(func() error {
			return g.work(ctx, agents[i%len(agents)], fmt.Sprint("hand", i), newRand(301+i), func() { done.Add(1) })
		})
	}
	const kills = 5
	for round := range int64(kills + 1) {
		eventually(t, "more tasks to be done",
			func() bool { return done.Load() >= size*(round+1)/(kills+1) || ctx.Err() != nil })
		if n := cl.nodes[int(round)%len(cl.nodes)]; round < kills {
			n.kill()
			n.start()
		}
	}
	if ctx.Err() != nil {
		t.Fatal(hands.Wait())
	}
	stop()
	_ = hands.Wait()

	closedBy := map[int64][]int64{}
	for _, m := range transcript(t, cl.owner, "shop") {
		closedBy[m.Answers] = append(closedBy[m.Answers], m.Seq)
	}
	listed := must(cl.owner.Tasks(t.Context(), wire.TaskQuery{State: "done", Limit: new(size)}))(t).Tasks
	for _, m := range listed {
		if replies := closedBy[m.Seq]; g.finished[m.Seq] != 1 || len(replies) != 1 || replies[0] != m.Task.DoneIn {
			t.Errorf("task %d was finished %d times, and has the replies %v", m.Seq, g.finished[m.Seq], replies)
		}
		for _, need := range m.Task.Needs {
			if closedBy[need][0] > m.Task.DoneIn {
				t.Errorf("task %d was closed before %d, which it needs", m.Seq, need)
			}
		}
	}
	if len(listed) != size || g.deaths == 0 {
		t.Errorf("%d tasks are done, and %d hands died", len(listed), g.deaths)
	}
	t.Logf("%d hands died with a task, and %d nodes were killed %d times", g.deaths, len(cl.nodes), kills)
}
