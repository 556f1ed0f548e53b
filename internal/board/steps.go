package board

import (
	"cmp"
	"slices"

	"aboard/internal/store"
	"aboard/internal/wire"
)

// stepsBudget is how many characters of steps one answer tells.
const stepsBudget = 8000

// addSteps adds the changes of status and of tasks. It reports whether there were any to look at.
func (op *Op) addSteps(n *news, told store.Cursors) (scanned bool) {
	ofFeatures, left := op.featureSteps(told)
	for i, step := range ofFeatures {
		ofFeatures[i].Seq = 0
		if slices.Contains(op.carried, step.Quotes) ||
			slices.ContainsFunc(n.Since.Addressed, func(w wire.Word) bool { return w.Seq == step.Quotes }) ||
			slices.ContainsFunc(n.Since.Followed, func(p wire.Preview) bool { return p.Seq == step.Quotes }) {
			ofFeatures[i].Text = ""
		}
	}
	steps := append(op.statusSteps(n.Map, told.ToldSeq), ofFeatures...)
	over := stepsOverBudget(steps)
	n.Since.Steps = steps[over:]
	if left+over > 0 {
		more(n.Since).Steps = left + over
	}
	return op.StepSeq() > told.ToldSeq
}

// statusSteps leaves out the statuses that the answer has, in its map or otherwise.
func (op *Op) statusSteps(m *wire.Map, after int64) (steps []wire.Step) {
	for _, h := range op.ListSteppedHands(after) {
		a := op.Actor(h.Actor)
		if h.ID == op.Caller.HandID || !op.InProject(a) && !a.Human() {
			continue
		}
		step := wire.Step{Kind: wire.StepCleared, From: a.Handle, Human: a.Human(), Hand: h.Name}
		if h.ExpiresAt != 0 {
			same := func(mate wire.Crewmate) bool { return mate.Handle == a.Handle && mate.Hand == h.Name }
			listed := h.StepSeq <= op.listedSeq && op.listed[a.Handle+":"+h.Name]
			if !h.Working(op.Now) || listed || m != nil && slices.ContainsFunc(m.Crew, same) {
				continue
			}
			step.Kind, step.Text, step.Holds = wire.StepStatus, h.Status, h.Holds
		}
		steps = append(steps, step)
	}
	return steps
}

// InProject reports whether an actor is the caller, or an agent of the same project.
func (op *Op) InProject(a *store.Actor) bool {
	return a.ID == op.Caller.ActorID || a.Project != "" && a.Project == op.Me().Project
}

func (op *Op) featureSteps(told store.Cursors) (steps []wire.Step, left int) {
	if !op.Viewer.Threads {
		told.ToldDMSeq = told.ToldSeq
	}
	if op.handIsNew() || op.Caller.Human() || op.StepSeq() <= min(told.ToldSeq, told.ToldDMSeq) {
		return nil, 0
	}
	for _, f := range op.Core.Features {
		if f.Steps != nil {
			some, n := f.Steps(op, told)
			steps, left = append(steps, some...), left+n
		}
	}
	slices.SortStableFunc(steps, func(a, b wire.Step) int { return cmp.Compare(a.Seq, b.Seq) })
	return steps, left
}

// WakingSteps returns the features' steps past a seq that the hand has not been told, and that end its wait.
func (op *Op) WakingSteps(after int64) []wire.Step {
	told := op.Cursors(op.Caller.HandID)
	told.ToldSeq, told.ToldDMSeq = max(told.ToldSeq, after), max(told.ToldDMSeq, after)
	steps, _ := op.featureSteps(told)
	return slices.DeleteFunc(steps, func(s wire.Step) bool { return s.Kind == wire.StepLeft })
}

// InboxSteps returns the steps that an inbox lists with since off.
func (op *Op) InboxSteps(after int64) []wire.Step {
	steps := op.WakingSteps(after)
	return append(op.HoldNews().stepsAfter(after), steps[stepsOverBudget(steps):]...)
}

// stepsOverBudget counts the earliest steps that do not fit beside the later ones.
func stepsOverBudget(steps []wire.Step) int {
	spent := 0
	for i, step := range slices.Backward(steps) {
		if spent += encodedSize(step); spent > stepsBudget && i < len(steps)-1 {
			return i + 1
		}
	}
	return 0
}
