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

// keyCovers lists the resources that each key covers. Two keys conflict if they share one.
var keyCovers = map[string]string{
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

// holdSimulation has hands of different agents take keys at random, and tracks who should hold what.
type holdSimulation struct {
	t     *testing.T
	r     *rand.Rand
	b     *Board
	keys  []string
	hands []*holder
}

func TestWhoHoldsWhatAgreesWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, b *Board, r *rand.Rand) {
		s := &holdSimulation{t: t, r: r, b: b, keys: slices.Sorted(maps.Keys(keyCovers))}
		for i := range 3 {
			s.hands = append(s.hands, &holder{Caller: hand(b.Agent(fmt.Sprint("agent-", i)), "one")})
		}
		for step := range 200 {
			if step == 120 {
				b.Restart()
			}
			pick(r, []func(*holder){
				s.tryHold, s.tryHold, s.tryHold, s.reword, s.release, s.wait, s.wait, s.idle,
			})(pick(r, s.hands))
			var all []string
			for _, h := range s.hands {
				all = append(all, h.keys...)
			}
			equalSet(t, "holds", holds(b.Owner, ""), all...)
		}
	})
}

// canonicalKey is the spelling by which the model compares keys.
func canonicalKey(key string) string { return strings.Replace(key, "Migration 2", "migration-002", 1) }

func without(keys []string, key string) []string {
	return filter(keys, func(other string) bool { return canonicalKey(other) != canonicalKey(key) })
}

func (s *holdSimulation) taken(by *holder, key string) bool {
	return slices.ContainsFunc(s.hands, func(h *holder) bool {
		return h != by && slices.ContainsFunc(h.keys, func(held string) bool {
			return slices.ContainsFunc(strings.Fields(keyCovers[held]), func(thing string) bool {
				return slices.Contains(strings.Fields(keyCovers[key]), thing)
			})
		})
	})
}

// news returns the steps that a hand should get next, and marks them as delivered.
func (s *holdSimulation) news(h *holder) []string {
	told := collect(h.lost, func(key string) string { return "expired " + canonicalKey(key) })
	for _, key := range h.wants {
		if !s.taken(h, key) {
			told, h.wants = append(told, "freed "+canonicalKey(key)), without(h.wants, key)
		}
	}
	h.lost = nil
	return told
}

func (s *holdSimulation) check(tail wire.Tail, want []string) {
	s.t.Helper()
	var told []string
	for _, step := range tail.Since.Steps {
		told = append(told,
			collect(step.Holds, func(key string) string { return step.Kind + " " + canonicalKey(key) })...)
	}
	equalSet(s.t, "steps", told, want...)
}

func (s *holdSimulation) tryHold(h *holder) {
	first, ttl := pick(s.r, s.keys), 60*(1+s.r.IntN(120))
	keys := []string{first, pick(s.r, without(s.keys, first))}[:1+s.r.IntN(2)]
	answer := setStatus(h.Caller, M{"text": "working", "holds": keys, "ttl": ttl})
	refused := filter(keys, func(key string) bool { return s.taken(h, key) })
	if len(refused) > 0 {
		answer.Refused(409, "held")
		for _, key := range refused {
			h.wants = append(without(h.wants, key), key)
		}
		return
	}
	h.keys, h.until = keys, s.b.Now().Add(time.Duration(ttl)*time.Second)
	for _, key := range keys {
		h.wants = without(h.wants, key)
	}
	s.check(as[wire.StatusSet](answer).Tail, s.news(h))
}

func (s *holdSimulation) reword(h *holder) {
	if usual := s.b.Now().Add(time.Hour); h.keys == nil || h.until.Before(usual) {
		h.until = usual
	}
	answer := h.Status("half way")
	equal(s.t, "the status", answer.Status, wire.Status{Text: "half way", Holds: h.keys, ExpiresAt: h.until})
	s.check(answer.Tail, s.news(h))
}

func (s *holdSimulation) release(h *holder) {
	answer := as[wire.StatusSet](setStatus(h.Caller, M{"text": "between jobs", "holds": []string{}}))
	equalSet(s.t, "released", answer.Released, h.keys...)
	h.keys = nil
	s.check(answer.Tail, s.news(h))
}

func (s *holdSimulation) wait(h *holder) {
	answer, news := inbox(h.Caller, M{"wait": 0.001}), s.news(h)
	equal(s.t, "why the wait ended", answer.Ended, map[bool]string{true: "step", false: "timeout"}[len(news) > 0])
	s.check(answer.Tail, news)
}

func (s *holdSimulation) idle(*holder) {
	s.b.Advance(time.Duration(s.r.IntN(60)) * time.Minute)
	for _, h := range filter(s.hands, func(h *holder) bool { return !h.until.After(s.b.Now()) }) {
		h.lost, h.keys = append(h.lost, h.keys...), nil
	}
}
