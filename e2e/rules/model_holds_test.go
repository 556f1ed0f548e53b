package rules

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"aboard/internal/wire"
)

// covered lists by hand what each key stands for. Two keys conflict if they share a thing.
var covered = map[string]string{
	"migration-002":     "migration2",
	"Migration 2":       "migration2",
	"migration_020":     "migration20",
	"path:src/auth":     "src/auth/login.go src/auth/notes.md",
	"src/auth/login.go": "src/auth/login.go",
	"path:src/**/*.go":  "src/auth/login.go src/main.go",
	"path:src/main.go":  "src/main.go",
	"path:src/NEWS.md":  "src/NEWS.md",
	"path:src":          "src/auth/login.go src/auth/notes.md src/main.go src/NEWS.md",
	"path:db/":          "db/002.sql",
	"db/002.sql":        "db/002.sql",
}

// holder is a hand in the model of holds.
type holder struct {
	*Caller
	keys, lost, wants []string
	until             time.Time
}

// holdGame plays hands of different agents that claim keys, and keeps its own list of who has what.
type holdGame struct {
	t     *testing.T
	r     *rand.Rand
	b     *Board
	keys  []string
	hands []*holder
}

func TestWhoHoldsWhatAgreesWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, b *Board, r *rand.Rand) {
		g := &holdGame{t: t, r: r, b: b, keys: slices.Sorted(maps.Keys(covered))}
		for i := range 3 {
			g.hands = append(g.hands, &holder{Caller: hand(b.Agent(fmt.Sprint("agent-", i)), "one")})
		}
		for step := range 200 {
			if step == 120 {
				b.Restart()
			}
			pick(r, []func(*holder){g.claim, g.claim, g.claim, g.reword, g.release, g.wait, g.wait, g.idle})(pick(r, g.hands))
			var all []string
			for _, h := range g.hands {
				all = append(all, h.keys...)
			}
			set(t, "holds", holds(b.Owner, ""), all...)
		}
	})
}

// oneKey is the spelling by which the model compares keys.
func oneKey(key string) string { return strings.Replace(key, "Migration 2", "migration-002", 1) }

func without(keys []string, key string) []string {
	return keep(keys, func(other string) bool { return oneKey(other) != oneKey(key) })
}

func (g *holdGame) taken(by *holder, key string) bool {
	return slices.ContainsFunc(g.hands, func(h *holder) bool {
		return h != by && slices.ContainsFunc(h.keys, func(held string) bool {
			return slices.ContainsFunc(strings.Fields(covered[held]), func(thing string) bool {
				return slices.Contains(strings.Fields(covered[key]), thing)
			})
		})
	})
}

// news gives what a hand is to be told, and takes it as told.
func (g *holdGame) news(h *holder) []string {
	told := each(h.lost, func(key string) string { return "expired " + oneKey(key) })
	for _, key := range h.wants {
		if !g.taken(h, key) {
			told, h.wants = append(told, "freed "+oneKey(key)), without(h.wants, key)
		}
	}
	h.lost = nil
	return told
}

func (g *holdGame) check(tail wire.Tail, want []string) {
	g.t.Helper()
	var told []string
	for _, step := range tail.Since.Steps {
		told = append(told, each(step.Holds, func(key string) string { return step.Kind + " " + oneKey(key) })...)
	}
	set(g.t, "steps", told, want...)
}

func (g *holdGame) claim(h *holder) {
	first, ttl := pick(g.r, g.keys), 60*(1+g.r.IntN(120))
	keys := []string{first, pick(g.r, without(g.keys, first))}[:1+g.r.IntN(2)]
	answer := setStatus(h.Caller, M{"text": "working", "holds": keys, "ttl": ttl})
	refused := keep(keys, func(key string) bool { return g.taken(h, key) })
	if len(refused) > 0 {
		answer.Refused(409, "held")
		for _, key := range refused {
			h.wants = append(without(h.wants, key), key)
		}
		return
	}
	h.keys, h.until = keys, g.b.Now().Add(time.Duration(ttl)*time.Second)
	for _, key := range keys {
		h.wants = without(h.wants, key)
	}
	g.check(as[wire.StatusSet](answer).Tail, g.news(h))
}

func (g *holdGame) reword(h *holder) {
	if usual := g.b.Now().Add(time.Hour); h.keys == nil || h.until.Before(usual) {
		h.until = usual
	}
	answer := h.Status("half way")
	same(g.t, "the status", answer.Status, wire.Status{Text: "half way", Holds: h.keys, ExpiresAt: h.until})
	g.check(answer.Tail, g.news(h))
}

func (g *holdGame) release(h *holder) {
	answer := as[wire.StatusSet](setStatus(h.Caller, M{"text": "between jobs", "holds": []string{}}))
	set(g.t, "released", answer.Released, h.keys...)
	h.keys = nil
	g.check(answer.Tail, g.news(h))
}

func (g *holdGame) wait(h *holder) {
	answer, news := inbox(h.Caller, M{"wait": 0.001}), g.news(h)
	same(g.t, "why the wait ended", answer.Ended, map[bool]string{true: "step", false: "timeout"}[len(news) > 0])
	g.check(answer.Tail, news)
}

func (g *holdGame) idle(*holder) {
	g.b.Advance(time.Duration(g.r.IntN(60)) * time.Minute)
	for _, h := range keep(g.hands, func(h *holder) bool { return !h.until.After(g.b.Now()) }) {
		h.lost, h.keys = append(h.lost, h.keys...), nil
	}
}
