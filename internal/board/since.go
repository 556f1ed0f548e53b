package board

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"aboard/internal/board/channel"
	"aboard/internal/board/hand"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/wire"
)

// How much one answer tells unasked.
const (
	maxWords     = 10
	wordsBudget  = 8000 // characters
	maxOverheard = 10
	// maxRescan is how far a cursor may lag over things that are no news to its
	// hand. Short of that, looking at them again is cheaper than a commit.
	maxRescan = 256
)

// tail ends an answer with what the hand should know, and moves its cursors past that.
func (o *op) tail() wire.Tail {
	var t wire.Tail
	if !o.caller.Human() {
		t.Since, t.Paused = &wire.Since{}, o.paused()
		if o.viewer.Reads && (o.wantMap || o.heeded() && !o.hand.Mapped) {
			t.Map = o.drawMap()
		}
		if o.heeded() {
			o.tellWords(t.Since)
			o.tellNews(t.Since, t.Map)
		}
	}
	if !o.caller.quiet && o.warnOfExpiry() {
		o.hand.WarnAt = 0
		o.hand.Changed()
	}
	if o.viewer.Reads {
		t.Waiting = o.box().Waiting()
	}
	t.Warnings = o.warnings
	return t
}

func (s *scene) paused() *wire.Paused {
	if s.board.PausedBy == "" {
		return nil
	}
	return &wire.Paused{By: s.actor(s.board.PausedBy).Handle, At: db.Time(s.board.PausedAt)}
}

// carry notes that the answer holds these messages in full. The words among
// them count as shown and are returned, and since repeats none of them.
func (o *op) carry(messages []*message.Message) []*inbox.Word {
	if !o.heeded() {
		return nil
	}
	first := len(o.carried)
	for _, m := range messages {
		o.carried = append(o.carried, m.Seq)
	}
	words := o.box().Among(slices.Clone(o.carried[first:]))
	o.box().Show(words)
	return words
}

func more(since *wire.Since) *wire.SinceMore {
	if since.More == nil {
		since.More = &wire.SinceMore{}
	}
	return since.More
}

func (o *op) tellWords(since *wire.Since) {
	words, total := o.box().Untold(maxWords + 1)
	words = words[:min(len(words), maxWords)]
	if len(words) > 0 {
		o.tx.Change() // Telling writes, so a read stops here.
	}
	spent := 0
	for i, m := range o.messagesOf(words) {
		if spent += utf8.RuneCountInString(m.Body) + utf8.RuneCountInString(m.Metadata); spent > wordsBudget && i > 0 {
			break
		}
		since.Addressed = append(since.Addressed, o.shapeWord(words[i], m))
	}
	o.box().Show(words[:len(since.Addressed)])
	if left := total - len(since.Addressed); left > 0 {
		more(since).Addressed = left
	} else {
		o.box().AllTold()
	}
}

// tellNews adds what was overheard and who stepped, leaving out what the map says.
func (o *op) tellNews(since *wire.Since, chart *wire.Map) {
	h := o.hand
	looked := o.tellFollowed(since)
	looked = o.tellSteps(since, chart) || looked
	o.tellHolds(since)
	if len(since.Followed) > 0 || len(since.Steps) > 0 || looked && (len(o.carried) > 0 || o.listed || o.start-h.ToldSeq > maxRescan) {
		h.Moved()
	}
	h.ToldSeq = o.board.Seq
	if o.viewer.Threads {
		h.ToldDMSeq = o.board.Seq
	}
}

func (o *op) tellFollowed(since *wire.Since) (looked bool) {
	after := o.hand.ToldSeq
	if o.viewer.Threads {
		after = min(after, o.hand.ToldDMSeq)
	}
	if after >= o.start {
		return false
	}
	var newest []*message.Message
	left := map[string]int64{}
	for _, f := range channel.Follows(o.board, o.me.ID) {
		last := message.Newest(o.board, f.Channel, o.start)
		if last <= after {
			continue
		}
		c := o.channel(f.Channel)
		span := inbox.Span{Channel: c.ID, After: max(o.hand.ToldSeq, f.FromSeq), UpTo: last}
		if c.Direct() {
			span.After = max(o.hand.ToldDMSeq, f.FromSeq)
		}
		if span.After < span.UpTo && o.viewer.Sees(c) {
			messages, total := o.box().Overheard(span, o.carried, maxOverheard)
			newest, looked = append(newest, messages...), true
			left[o.channelName(c.ID)] += total
		}
	}
	slices.SortFunc(newest, func(a, b *message.Message) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, m := range newest[max(0, len(newest)-maxOverheard):] {
		preview := o.shapePreview(m)
		since.Followed = append(since.Followed, preview)
		left[preview.Channel]--
	}
	for name, count := range left {
		if count == 0 {
			delete(left, name)
		}
	}
	if len(left) > 0 {
		more(since).Followed = left
	}
	return looked
}

func (o *op) tellSteps(since *wire.Since, chart *wire.Map) (looked bool) {
	for _, h := range hand.Stepped(o.board, o.hand.ToldSeq) {
		looked = true
		a := o.actor(h.Actor)
		if h.ID == o.hand.ID || a.ID != o.me.ID && !a.Human() && (a.Project == "" || a.Project != o.me.Project) {
			continue
		}
		step := wire.Step{Kind: wire.StepCleared, From: a.Handle, Human: a.Human(), Hand: h.Name}
		if h.ExpiresAt != 0 {
			mapped := chart != nil && slices.ContainsFunc(chart.Crew, func(m wire.Crewmate) bool { return m.Handle == a.Handle && m.Hand == h.Name })
			if !h.Working(o.now) || o.listed || mapped {
				continue
			}
			step.Kind, step.Text, step.Holds = wire.StepStatus, h.Status, h.Holds
		}
		since.Steps = append(since.Steps, step)
	}
	return looked
}
