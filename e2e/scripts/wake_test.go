package scripts

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// polls are the inbox waits that are passing through a board's proxy.
type polls struct {
	mu     sync.Mutex
	byHand map[string][]context.CancelFunc
}

func (p *polls) add(hand string, cancel context.CancelFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byHand == nil {
		p.byHand = map[string][]context.CancelFunc{}
	}
	p.byHand[hand] = append(p.byHand[hand], cancel)
}

// hands counts those that have begun a wait since the last cut.
func (p *polls) hands() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.byHand)
}

// cut breaks off the waits, so that each waiter looks at its inbox again.
func (p *polls) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, cancels := range p.byHand {
		for _, cancel := range cancels {
			cancel()
		}
	}
	p.byHand = nil
}

// takeWake returns a session that has been woken, if there is one, and the text that woke it.
func takeWake(ts *testscript.TestScript) (*session, string) {
	for _, s := range ts.Value(sessionsKey{}).(map[string]*session) {
		if s.ended {
			continue
		}
		if text := s.send(ts, "take-wake").Stdout; text != "" {
			return s, text
		}
	}
	return nil, ""
}

// woken NAME waits until any session is woken, prints the text, and gives that session this name too.
func wokenCommand(ts *testscript.TestScript, _ bool, args []string) {
	until(ts, "a session to be woken", func() bool {
		s, text := takeWake(ts)
		if s != nil {
			ts.Value(sessionsKey{}).(map[string]*session)[args[0]] = s
			fmt.Fprint(ts.Stdout(), text)
		}
		return s != nil
	})
}

// asleep COUNT checks that so many waiters have looked at the board as it is now, and that none has woken its session.
func asleepCommand(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[0])
	ts.Check(err)
	polls := &ts.Value(boardKey{}).(*board).polls
	// The first wait after a cut may follow a look that came before it.
	for range 2 {
		polls.cut()
		until(ts, "the waiters to wait again", func() bool {
			if s, text := takeWake(ts); s != nil {
				ts.Fatalf("a session was woken: %s", text)
			}
			return polls.hands() == count
		})
	}
}

func until(ts *testscript.TestScript, what string, done func() bool) {
	for deadline := time.Now().Add(timeout); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}
