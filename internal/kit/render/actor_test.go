package render

import (
	"strings"
	"testing"

	"aboard/internal/wire"
)

func TestAnAgentOnCallIsShownSo(t *testing.T) {
	actor := Actor(wire.Actor{Handle: "bot", OnCall: true, Hands: []wire.Hand{{Name: "oar", OnCall: true}}})
	if want := "@bot on call\n  :oar on call"; actor != want {
		t.Errorf("got %q, want %q", actor, want)
	}
	posted := Posted(&wire.Posted{Addressed: []wire.Addressee{
		{Handle: "a", OnCall: true}, {Handle: "b", Live: true, OnCall: true}, {Handle: "c"},
	}})
	if want := "Addressed: @a (on call), @b (live, on call), @c (not live)"; !strings.HasSuffix(posted, want) {
		t.Errorf("got %q, want it to end in %q", posted, want)
	}
}
