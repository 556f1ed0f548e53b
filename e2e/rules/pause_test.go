package rules

import (
	"testing"
	"time"

	"aboard/internal/wire"
)

func TestPausingTellsEveryAgentAndBlocksNothing(t *testing.T) {
	b := start(t)
	scout, muter := b.Agent("scout"), b.Agent("muter")
	b.Invite("grace", "member")
	muter.Mute("general")
	stream := b.Owner.Stream("")

	equalSet(t, "addressed", addressed(b.Owner.Post("general", " /PAUSE\r\n")), "scout", "muter")
	equal(t, "the event", stream.Next(wire.EventBoardPaused).By, "ada")
	want := scout.Whoami().Paused
	assert(t, want != nil && want.By == "ada" && want.At.Sub(b.Now()).Abs() < time.Second, "paused is %s", text(want))
	b.Advance(time.Minute)
	b.Restart()
	for _, tail := range []wire.Tail{
		scout.Whoami().Tail, scout.Post("deploys", "not blocked").Tail, scout.Status("nor this").Tail,
		scout.Quiet().Inbox().Tail, b.Join("late").Whoami().Tail,
	} {
		equal(t, "paused", tail.Paused, want)
	}

	stream = b.Owner.Stream("")
	equalSet(t, "addressed", addressed(b.Owner.Post("all-hands", "/resume")), "scout", "muter", "late")
	equal(t, "the event", stream.Next(wire.EventBoardResumed).By, "ada")
	equal(t, "paused", scout.Whoami().Paused, nil)
}

func TestOnlyTheExactCommandInTheRightPlacePauses(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	for _, post := range [][2]string{
		{"general", "/pause please"}, {"general", "`/pause`"}, {"general", "pause"}, {"all-hands", "/paused"},
		{"deploys", "/pause"},
	} {
		equalList(t, "addressed by "+post[1], b.Owner.Post(post[0], post[1]).Addressed)
		equal(t, "paused by "+post[1], scout.Whoami().Paused, nil)
	}
}

func TestAnAgentCannotLiftOrReplaceAPersonsPause(t *testing.T) {
	b := start(t)
	scout, pilot, grace := b.Agent("scout"), b.Agent("pilot"), b.Invite("grace", "member")
	paused := scout.Post("general", "/pause")
	equalSet(t, "addressed", addressed(paused), "pilot")
	equal(t, "an agent's pause", paused.Paused.By, "scout")
	equal(t, "lifted by another agent", pilot.Post("general", "/resume").Paused, nil)

	scout.Post("general", "/pause")
	b.Owner.Post("general", "/pause")
	equal(t, "after an agent pauses too", scout.Post("all-hands", "/pause").Paused.By, "ada")
	unchanged(t, b, func() { scout.Try("general", "/resume").Refused(403, "forbidden") })
	equal(t, "after the refusal", pilot.Whoami().Paused.By, "ada")
	grace.Post("general", "/resume")
	equal(t, "after a person resumes", pilot.Whoami().Paused, nil)
}
