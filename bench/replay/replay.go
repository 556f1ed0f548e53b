package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"aboard/internal/client"
	"aboard/internal/wire"
)

const channel = "ubuntu"

// counts records what was sent and what came back.
type counts struct {
	agents, lines, read, streamed int
	tags, reached                 int
	replies, cited                int
	// stray counts words that were told twice, or to an agent that the post did not say it addressed.
	stray int
	loops int
}

func (t counts) consistent() bool {
	return t.lines > 0 && t.read == t.lines && t.streamed == t.lines && t.reached == t.tags && t.cited == t.replies &&
		t.stray == 0
}

func (t *counts) add(o counts) {
	*t = counts{
		t.agents + o.agents, t.lines + o.lines, t.read + o.read, t.streamed + o.streamed, t.tags + o.tags,
		t.reached + o.reached, t.replies + o.replies, t.cited + o.cited, t.stray + o.stray, t.loops + o.loops,
	}
}

// sent is a line that was posted.
type sent struct {
	line
	seq, original int64
	addressed     []wire.Addressee
}

type agent struct {
	*client.Client
	told []wire.Word
}

// day replays one log on one board.
type day struct {
	counts
	owner  *client.Client
	agents map[string]*agent
	bySeq  map[int64]*sent
}

func replay(ctx context.Context, owner *client.Client, lines []line) (counts, error) {
	d := &day{owner: owner, agents: map[string]*agent{}, bySeq: map[int64]*sent{}}
	for _, l := range lines {
		if d.agents[l.from] != nil {
			continue
		}
		boarded, err := owner.BoardAgent(ctx, wire.NewAgent{Handle: l.from, Project: channel})
		if err != nil {
			return counts{}, fmt.Errorf("board %s: %w", l.from, err)
		}
		d.agents[l.from] = &agent{Client: client.New(owner.URL, boarded.Token)}
	}
	d.counts.agents = len(d.agents)

	last, err := d.postAll(ctx, lines)
	if err != nil {
		return counts{}, err
	}
	if err := d.checkWords(ctx); err != nil {
		return counts{}, err
	}
	if err := d.checkPages(ctx); err != nil {
		return counts{}, err
	}
	err = d.checkStream(ctx, last)
	return d.counts, err
}

// catchUp calls until the agent has been told all its words.
func (a *agent) catchUp(ctx context.Context) error {
	for {
		me, err := a.Whoami(ctx, false)
		if err != nil {
			return err
		}
		a.told = append(a.told, me.Since.Addressed...)
		if me.Since.More == nil || me.Since.More.Addressed == 0 {
			return nil
		}
	}
}

// postAll posts every line, each after its speaker has looked for news, and returns the last seq.
func (d *day) postAll(ctx context.Context, lines []line) (last int64, err error) {
	byNumber := map[int]*sent{}
	for _, l := range lines {
		speaker, s, post := d.agents[l.from], &sent{line: l}, wire.Post{Body: l.body}
		if earlier := byNumber[l.answers]; earlier != nil {
			post.ReplyTo = wire.Ref(strconv.FormatInt(earlier.seq, 10))
			if s.original = earlier.original; s.original == 0 {
				s.original = earlier.seq
			}
			d.replies++
		}
		if err := speaker.catchUp(ctx); err != nil {
			return 0, err
		}
		posted, err := speaker.Post(ctx, channel, post)
		if err != nil {
			return 0, fmt.Errorf("post line %d: %w", l.number, err)
		}
		speaker.told = append(speaker.told, posted.Since.Addressed...)
		s.seq, s.addressed, last = posted.Message.Seq, posted.Addressed, posted.Message.Seq
		byNumber[l.number], d.bySeq[s.seq] = s, s
		d.lines++
		if l.to != "" {
			d.tags++
		}
		if slices.ContainsFunc(posted.Warnings, func(w wire.Warning) bool { return w.Code == wire.WarnLoop }) {
			d.loops++
		}
	}
	return last, nil
}

func (d *day) checkWords(ctx context.Context) error {
	for name, a := range d.agents {
		if err := a.catchUp(ctx); err != nil {
			return err
		}
		seen := map[int64]bool{}
		for _, word := range a.told {
			s := d.bySeq[word.Seq]
			switch {
			case word.Via == "system":
			case s == nil || seen[word.Seq] ||
				!slices.ContainsFunc(s.addressed, func(a wire.Addressee) bool { return a.Handle == name }):
				d.stray++
			case s.to == name && word.Body == s.body && word.From == s.from:
				d.reached++
			}
			seen[word.Seq] = true
		}
	}
	return nil
}

func (d *day) matchesSent(m *wire.Message) bool {
	s := d.bySeq[m.Seq]
	return s != nil && m.Body != nil && *m.Body == s.body && m.From == s.from
}

func (d *day) checkPages(ctx context.Context) error {
	var after int64
	for more := true; more; {
		page, err := d.owner.Read(ctx, channel, client.Position{After: &after, Limit: 200})
		if err != nil {
			return err
		}
		for _, m := range page.Messages {
			after = m.Seq
			if !d.matchesSent(&m) {
				continue
			}
			d.read++
			if m.ReplyTo != nil && m.ReplyTo.Seq == d.bySeq[m.Seq].original {
				d.cited++
			}
		}
		more = page.More
	}
	return nil
}

func (d *day) checkStream(ctx context.Context, last int64) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for event, err := range d.owner.Stream(ctx, client.StreamQuery{Channels: []string{channel}, After: new(int64)}) {
		if err != nil {
			return err
		}
		data, err := event.Decode()
		if err != nil {
			return err
		}
		if event.Name == wire.EventMessageCreated && d.matchesSent(data.Message) {
			d.streamed++
		}
		if event.Seq >= last {
			return nil
		}
	}
	return fmt.Errorf("the stream stopped short: %w", ctx.Err())
}
