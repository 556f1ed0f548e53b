package rules

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"aboard/internal/wire"
)

// modelTask is a task in the model. Its state is worked out afresh each time.
type modelTask struct {
	seq         int64
	author      *worker
	assignee    string // a handle, or "" for anyone
	needs       []*modelTask
	taker, last *worker
	doneBy      *worker
	deleted     bool
	wasOpen     bool
	readyFor    map[*worker]bool // who has yet to hear that it is ready
	doneFor     map[*worker]bool
	lostBy      map[*worker]bool // who has yet to hear that it was taken away
}

func (m *modelTask) state() string {
	switch {
	case m.doneBy != nil:
		return "done"
	case m.taker != nil:
		return "taken"
	case slices.ContainsFunc(m.needs, func(need *modelTask) bool { return need.doneBy == nil && !need.deleted }):
		return "pending"
	}
	return "open"
}

func (m *modelTask) isFor(w *worker) bool { return m.assignee == "" || m.assignee == w.Handle }

// worker is a hand in the model of tasks.
type worker struct {
	*Caller
	name  string
	until time.Time
}

// taskSimulation has hands post, take, finish and leave tasks at random, and tracks what each task should be.
type taskSimulation struct {
	t       *testing.T
	r       *rand.Rand
	b       *Board
	workers []*worker
	all     []*modelTask
}

func TestTasksAgreeWithTheModel(t *testing.T) {
	eachSeed(t, func(t *testing.T, b *Board, r *rand.Rand) {
		s := &taskSimulation{t: t, r: r, b: b}
		for _, handle := range []string{"claude-shop", "codex-shop"} {
			one, two := twoHands(b, handle)
			s.workers = append(s.workers,
				&worker{Caller: one, name: one.Name()}, &worker{Caller: two, name: two.Name()})
		}
		s.post(s.workers[0])
		for step := range 200 {
			if step == 120 {
				b.Restart()
			}
			pick(r, []func(*worker){
				s.post, s.post, s.take, s.takeNext, s.takeNext, s.reply, s.reply, s.reply, s.release, s.end, s.listen,
				s.listen,
			})(pick(r, s.workers))
			s.compare()
		}
	})
}

func (s *taskSimulation) live() []*modelTask {
	return filter(s.all, func(m *modelTask) bool { return !m.deleted })
}

func (s *taskSimulation) recent() *modelTask { return pick(s.r, s.all[max(0, len(s.all)-6):]) }

func (s *taskSimulation) compare() {
	s.t.Helper()
	want := collect(s.live(), func(m *modelTask) string {
		by, hand, last, doneBy := "", "", "", ""
		if m.taker != nil {
			by, hand = m.taker.Handle, m.taker.name
		}
		if m.last != nil {
			last = m.last.name
		}
		if m.doneBy != nil {
			doneBy = m.doneBy.Handle
		}
		return fmt.Sprintln(m.seq, m.state(), by, hand, last, doneBy)
	})
	got := collect(as[wire.Tasks](s.b.Owner.Get("/v1/tasks?state=all&limit=200")).Tasks, func(m wire.Message) string {
		last := ""
		if m.Task.Last != nil {
			last = m.Task.Last.Hand
		}
		return fmt.Sprintln(m.Seq, m.Task.State, m.Task.By, m.Task.Hand, last, m.Task.DoneBy)
	})
	equal(s.t, "tasks", got, want)
}

// changed notes which tasks have become open. The hand that opened one itself needs no telling.
func (s *taskSimulation) changed(by *worker, itself ...*modelTask) {
	for _, m := range s.all {
		open := m.state() == "open"
		for _, w := range s.workers {
			if open && !m.wasOpen {
				m.readyFor[w] = m.isFor(w) && (w != by || !slices.Contains(itself, m))
			}
		}
		m.wasOpen = open
	}
}

func (s *taskSimulation) post(w *worker) {
	m := &modelTask{
		author: w, readyFor: map[*worker]bool{}, doneFor: map[*worker]bool{}, lostBy: map[*worker]bool{},
	}
	body := "a job"
	if m.assignee = pick(s.r, []string{"", "claude-shop", "codex-shop"}); m.assignee != "" {
		body += " for @" + m.assignee
	}
	for range min(s.r.IntN(3), len(s.all)) {
		if need := s.recent(); !need.deleted {
			m.needs = append(m.needs, need)
		}
	}
	m.seq = assign(w.Quiet(), "shop", body, collect(m.needs, func(need *modelTask) int64 { return need.seq })...)
	m.wasOpen = m.assignee != "" && m.assignee != w.Handle // Its word says so.
	s.all = append(s.all, m)
	s.changed(w, m)
}

func (s *taskSimulation) give(m *modelTask, w *worker) {
	m.taker, m.lostBy[w], w.until = w, false, s.b.Now().Add(time.Hour)
	s.changed(w)
}

func (s *taskSimulation) take(w *worker) {
	m := s.recent()
	switch answer := tryTake(w.Quiet(), m.seq); {
	case m.deleted:
		answer.Refused(404, "not_found")
	case m.taker == w:
		answer.OK()
	case m.taker != nil:
		answer.Refused(409, "held")
	case m.state() != "open":
		answer.Refused(409, "conflict")
	case !m.isFor(w):
		answer.Refused(403, "forbidden")
	default:
		answer.OK()
		s.give(m, w)
	}
}

func (s *taskSimulation) takeNext(w *worker) {
	var candidates []*modelTask
	for _, assignee := range []string{w.Handle, ""} {
		candidates = append(candidates,
			filter(s.live(), func(m *modelTask) bool { return m.state() == "open" && m.assignee == assignee })...)
	}
	if got := takeNext(w.Quiet()); len(candidates) == 0 {
		equal(s.t, "with none open", got, 0)
	} else {
		equal(s.t, "the next task", got, candidates[0].seq)
		s.give(candidates[0], w)
	}
}

func (s *taskSimulation) reply(w *worker) {
	m, done := pick(s.r, s.all), s.r.IntN(5) > 0
	answer := tryDone(w.Quiet(), "shop", m.seq, done)
	same := func(other *worker) bool { return other != nil && other.Handle == w.Handle }
	switch {
	case m.deleted || done == (m.doneBy != nil):
		answer.OK()
	case m.assignee != w.Handle && (m.assignee != "" || m.state() != "open") &&
		!slices.ContainsFunc([]*worker{m.author, m.taker, m.last, m.doneBy}, same):
		answer.Refused(403, "forbidden")
	case done:
		answer.OK()
		for _, other := range s.workers {
			m.lostBy[other] = other != w && (m.lostBy[other] || other == m.taker)
			m.doneFor[other] = other != w && (other.Handle == m.author.Handle || m.lostBy[other])
		}
		m.taker, m.doneBy = nil, w
	default:
		answer.OK()
		m.doneBy, m.last = nil, nil
	}
	s.changed(w, m)
}

func (s *taskSimulation) leave(w *worker, left ...*modelTask) {
	for _, m := range left {
		m.taker, m.last = nil, w
	}
	s.changed(w, left...)
}

// lose is leave for all the tasks of a hand that did not ask for it.
func (s *taskSimulation) lose(w *worker) {
	for _, m := range s.takenBy(w) {
		m.lostBy[w] = true
	}
	s.leave(w, s.takenBy(w)...)
}

func (s *taskSimulation) takenBy(w *worker) []*modelTask {
	return filter(s.live(), func(m *modelTask) bool { return m.taker == w })
}

func (s *taskSimulation) release(w *worker) {
	if own := s.takenBy(w); len(own) > 0 {
		w.Quiet().Do("POST /v1/tasks/release", M{"seq": own[0].seq}).OK()
		s.leave(w, own[0])
	}
}

func (s *taskSimulation) end(w *worker) {
	switch s.r.IntN(4) {
	case 0:
		m := s.recent()
		s.b.Owner.Delete(m.seq)
		m.lostBy[m.taker], m.deleted, m.taker = true, true, nil
		s.changed(nil)
	case 1:
		s.b.Advance(time.Duration(s.r.IntN(70)) * time.Minute)
		for _, other := range filter(s.workers, func(w *worker) bool { return !w.until.After(s.b.Now()) }) {
			s.lose(other)
		}
	case 2:
		w.Quiet().Do("DELETE /v1/hand", nil).OK()
		s.lose(w)
	default:
		w.Quiet().Do("DELETE /v1/status", nil).OK()
		s.leave(w, s.takenBy(w)...)
	}
}

// listen checks the ready, done and expired steps of a hand's next answer, and that they are told once.
func (s *taskSimulation) listen(w *worker) {
	var want []string
	for _, m := range s.all {
		if m.readyFor[w] && m.state() == "open" && !m.deleted {
			want = append(want, step("ready", m.seq))
		}
		if m.doneFor[w] && m.state() == "done" && !m.deleted {
			want = append(want, step("done", m.seq))
		} else if m.lostBy[w] {
			want = append(want, step("expired", m.seq))
		}
		m.readyFor[w], m.doneFor[w], m.lostBy[w] = false, false, false
	}
	since := w.Since()
	got := taskSteps(filter(since.Steps, func(s wire.Step) bool { return s.Kind != "left" }))
	if since.More != nil && since.More.Steps > 0 {
		equal(s.t, "steps, with those left out", len(got)+since.More.Steps, len(want))
		return
	}
	equalSet(s.t, "steps", got, want...)
}
