package window

import (
	"slices"

	"aboard/internal/wire"
)

// sessions leaves out the hand that keeps an agent on call, which is no session.
func sessions(hands []wire.Hand) []wire.Hand {
	return slices.DeleteFunc(slices.Clone(hands), func(h wire.Hand) bool { return h.OnCall })
}

// doing sums an agent up in a word or two: what its most pressing session is doing, or else that it is on call.
func doing(a wire.Actor) string {
	has := func(activity string) bool {
		return slices.ContainsFunc(sessions(a.Hands), func(h wire.Hand) bool { return h.Activity == activity })
	}
	switch {
	case has(wire.ActivityWaiting):
		return wire.ActivityWaiting
	case has(wire.ActivityWorking):
		return wire.ActivityWorking
	case a.OnCall:
		return "on call"
	case has(wire.ActivityIdle):
		return wire.ActivityIdle
	}
	return ""
}
