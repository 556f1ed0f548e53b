//go:build unix

package proofs

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sync/errgroup"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

var holdKeys = [...]string{"deploy", "migration", "path:src/**", "port-8080"}

// holders names the hand that has each key, or "".
type holders [len(holdKeys)]string

// holdCall takes some keys, or with none clears the status; or it lists the holds.
type holdCall struct {
	hand string
	keys []string
	list bool
}

// holdAnswer has the holders that a call conflicted with or listed, and the keys that it released.
type holdAnswer struct {
	named    holders
	released [len(holdKeys)]bool
}

// stepHolds is the sequential specification of holds, against which Porcupine checks the history.
func stepHolds(now holders, call holdCall) (holders, holdAnswer) {
	var answer holdAnswer
	if call.list {
		return now, holdAnswer{named: now}
	}
	for i, key := range holdKeys {
		if slices.Contains(call.keys, key) && now[i] != call.hand {
			answer.named[i] = now[i]
		}
	}
	if answer.named != (holders{}) {
		return now, answer
	}
	for i, key := range holdKeys {
		if slices.Contains(call.keys, key) {
			now[i] = call.hand
		} else if now[i] == call.hand {
			now[i], answer.released[i] = "", true
		}
	}
	return now, answer
}

var holdModel = porcupine.Model{
	Init: func() any { return holders{} },
	Step: func(state, input, output any) (bool, any) {
		next, answer := stepHolds(state.(holders), input.(holdCall))
		return answer == output.(holdAnswer), next
	},
}

func randomHoldCall(random *rand.Rand, hand string) holdCall {
	call := holdCall{hand: hand, list: random.IntN(5) == 0}
	for _, i := range random.Perm(len(holdKeys))[:random.IntN(3)] {
		call.keys = append(call.keys, holdKeys[i])
	}
	return call
}

func (call holdCall) send(ctx context.Context, c *client.Client) (answer holdAnswer, err error) {
	place := func(key string) int { return slices.Index(holdKeys[:], key) }
	var released []string
	switch {
	case call.list:
		list, err := c.Holds(ctx)
		if err != nil {
			return answer, err
		}
		for _, h := range list.Holds {
			answer.named[place(h.Key)] += h.By + ":" + h.Hand
		}
	case call.keys == nil:
		cleared, err := c.ClearStatus(ctx)
		if err != nil {
			return answer, err
		}
		released = cleared.Released
	default:
		set, err := c.SetStatus(ctx, wire.SetStatus{Text: new("at work"), Holds: call.keys})
		if refusal, ok := errors.AsType[*fault.Problem](err); ok && refusal.Code == fault.Held {
			for _, h := range refusal.Conflicts {
				answer.named[place(h.Key)] += h.By + ":" + h.Hand
			}
			return answer, nil
		}
		if err != nil {
			return answer, err
		}
		released = set.Released
	}
	for _, key := range released {
		answer.released[place(key)] = true
	}
	return answer, nil
}

func TestHoldsAreLinearizableAcrossNodes(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, newStore(t), maxNodes())
	agents := []*client.Client{cl.agent("one"), cl.agent("two"), cl.agent("three")}
	histories := make([][]porcupine.Operation, 2*len(agents))
	start := time.Now()
	var hands errgroup.Group
	for i := range histories {
		c, random := hand(agents[i/2], fmt.Sprint("hand", i)), newRand(200+i)
		me := must(c.Whoami(t.Context(), false))(t)
		hands.Go(func() error {
			for range scale(100, 3000) {
				call, sent := randomHoldCall(random, me.Actor.Handle+":"+me.Hand.Name), time.Since(start)
				answer, err := call.send(t.Context(), c)
				if err != nil {
					return err
				}
				histories[i] = append(histories[i], porcupine.Operation{
					ClientId: i, Input: call, Call: int64(sent), Output: answer, Return: int64(time.Since(start)),
				})
			}
			return nil
		})
	}
	check(t, hands.Wait())
	history := slices.Concat(histories...)
	if !porcupine.CheckOperations(holdModel, history) {
		t.Fatal("no order of the calls explains their answers")
	}

	refused := func(op porcupine.Operation) bool {
		return !op.Input.(holdCall).list && op.Output.(holdAnswer).named != holders{}
	}
	granted := slices.DeleteFunc(slices.Clone(history), refused)
	t.Logf("%d calls by %d hands through %d nodes, of which %d were refused", len(history), len(histories),
		len(cl.nodes), len(history)-len(granted))
	// Test the checker: it must reject the same history with every refusal turned into a grant.
	for i, op := range history {
		if refused(op) {
			history[i].Output = holdAnswer{}
		}
	}
	if porcupine.CheckOperations(holdModel, history) {
		t.Error("the model also accepts a board that never refuses a key")
	}
}
