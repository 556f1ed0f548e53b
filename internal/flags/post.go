package flags

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"aboard/internal/board"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// onPost closes the flags that a post answers, warns of those that it leaves open, and raises its own.
func onPost(op *board.Op, p *board.Post) {
	switch {
	case p.Cited != nil:
		answerCited(op, p)
	case op.Caller.Human() && !p.Message.Task: // That is new work, and may never be shown to the hand that asked.
		answerUncited(op, p)
	}
	if !op.Caller.Human() && !op.Caller.IsQuiet() {
		remind(op, p.Channel.ID)
	}
	if p.Message.Flagged {
		op.RaiseFlag(p.Message)
	} else if meantAsFlag(p.Message.Metadata) {
		op.Warn(wire.WarnNotFlagged, `This raised no flag: only "blocked": true does, spelled so and with no quotes `+
			"around true. If you need a person, post again with that.")
	}
}

// meantAsFlag reports whether metadata says that its author is blocked in some other way, such as with a reason.
func meantAsFlag(metadata string) bool {
	if !strings.Contains(strings.ToLower(metadata), `"blocked"`) {
		return false
	}
	var fields struct{ Blocked any }
	_ = json.Unmarshal([]byte(metadata), &fields) // It has been checked.
	text, _ := fields.Blocked.(string)
	return fields.Blocked == true || fields.Blocked == 1.0 ||
		!slices.Contains([]string{"", "false", "no"}, strings.ToLower(text))
}

func answerCited(op *board.Op, p *board.Post) {
	cited, done := p.Cited, p.Request.Closes()
	open, own := op.FlagOpen(cited), cited.Author == op.Caller.ActorID
	answered := op.Caller.Human() &&
		slices.ContainsFunc(p.To, func(a *board.Addressee) bool { return a.ID == cited.Author })
	switch {
	case open && answered && len(p.Request.Needs) > 0:
		op.Warn(wire.WarnFlagOpen, "The flag on %d is still open: a task reaches nobody while it needs another. "+
			"Answer it with a plain reply.", cited.Seq)
	case open && (answered || done && own):
		closeWith(op, cited.Seq, p.Message)
	case open && !own && (done || op.Caller.Human()):
		op.Warn(wire.WarnFlagOpen, "The flag on %d is still open. It closes when a person's reply tags @%s, "+
			"or when that agent replies with done.", cited.Seq, op.Actor(cited.Author).Handle)
	case answered && cited.Answer == 0:
		op.SetAnswer(cited.Seq, p.Message.Seq)
	}
}

// answerUncited closes a flag of each actor that a person named, if only one can be meant.
func answerUncited(op *board.Op, p *board.Post) {
	for _, to := range p.To {
		if !to.ByName {
			continue
		}
		hands := to.TypedHands
		if hands == nil {
			hands = []string{""}
		}
		for _, name := range hands {
			fitting := op.ListFlags(func(f store.Flag) bool {
				return f.Channel == p.Channel.ID && f.Author == to.ID && (name == "" || f.HandName == name) &&
					!op.Message(f.Seq).AsksApproval()
			})
			if len(fitting) == 1 {
				closeWith(op, fitting[0].Seq, p.Message)
			} else if len(fitting) > 1 {
				op.WarnOfTag(wire.WarnFlagOpen, "@%s has %d open flags here (%s), so this closed none. "+
					"Reply to the one that you mean.", op.Actor(to.ID).Handle, len(fitting), joinSeqs(fitting))
			}
		}
	}
}

func closeWith(op *board.Op, seq int64, answer *store.Message) {
	op.CloseFlags(func(f store.Flag) bool { return f.Seq == seq })
	op.SetAnswer(seq, answer.Seq)
}

// remind warns a hand, once for each, of the flags that it has left open in a channel.
func remind(op *board.Op, channel string) {
	left := op.ListFlags(
		func(f store.Flag) bool {
			return f.Channel == channel && f.Hand == op.Caller.HandID && !f.Warned && !op.Message(f.Seq).AsksApproval()
		})
	if len(left) == 0 {
		return
	}
	caveat := ""
	if slices.ContainsFunc(left, func(f *store.Flag) bool { return op.Message(f.Seq).Task }) {
		caveat = " On a task, that also says that the work is finished."
	}
	op.Warn(wire.WarnFlagOpen,
		"Your flag on %s is still open. If you no longer need an answer, reply to it with done: true.%s",
		joinSeqs(left), caveat)
	op.MarkFlagsWarned(left)
}

func joinSeqs(flags []*store.Flag) string {
	var seqs []string
	for _, f := range flags[:min(len(flags), maxNamed)] {
		seqs = append(seqs, strconv.FormatInt(f.Seq, 10))
	}
	if len(flags) > maxNamed {
		seqs = append(seqs, "…")
	}
	return strings.Join(seqs, ", ")
}
