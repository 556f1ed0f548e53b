package rules

import (
	"strings"
	"testing"

	"aboard/internal/wire"
)

func TestPostingToAnUnusedNameCreatesTheChannel(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	scout.Get("/v1/channels/deploys/messages").Refused(404, "not_found")
	scout.Do("POST /v1/channels/deploys/follow", nil).Refused(404, "not_found")

	first, second := scout.Post(" #Deploys ", "first"), pilot.Post("deploys", "second")
	equalList(t, "createdChannel", []bool{first.CreatedChannel, second.CreatedChannel}, true, false)
	equal(t, "the name", first.Message.Channel, "deploys")
	equalList(t, "what anyone reads", seqs(b.Agent("late").Read("DEPLOYS").Messages),
		first.Message.Seq, second.Message.Seq)
}

func TestARefusedPostCreatesNothing(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Agent("pilot")
	elsewhere := say(scout, "general", "elsewhere")
	unchanged(t, b, func() {
		for _, channel := range []string{"fresh", "@pilot"} {
			scout.Try(channel, "  ").Refused(422, "invalid")
			scout.Try(channel, M{"body": "x", "replyTo": elsewhere}).Refused(422, "invalid")
			scout.Try(channel, scout.Token).Refused(422, "looks_like_secret")
		}
		equal(t, "the suggestion", scout.Try("My Channel_1", "x").Refused(422, "invalid").Suggestion, "my-channel-1")
		scout.Try("x", "x").Refused(422, "invalid")
		scout.Try(strings.Repeat("x", 49), "x").Refused(422, "invalid")
		scout.Try(unknownID, "x").Refused(404, "not_found")
	})
}

func TestANameNearAChannelsIsRefused(t *testing.T) {
	b := start(t)
	for _, name := range []string{"deploys", "featury-api", "sprint13", "box", "docs", "web-build"} {
		b.Owner.Post(name, "hello")
	}
	unchanged(t, b, func() {
		for name, near := range map[string]string{
			"deploy": "deploys", "deplyos": "deploys", "de-ploys": "deploys",
			"deplays": "deploys", "deplloys": "deploys",
			"featuryapi": "featury-api", "feature-api": "featury-api", "featury-apis": "featury-api",
			"boxes": "box", "doc": "docs", "docks": "docs", "web-built": "web-build",
			"genral": "general", "allhands": "all-hands", "all-hand": "all-hands",
		} {
			equalList(t, "names near "+name, b.Owner.Try(name, "x").Refused(409, "near_name").Suggestions, near)
		}
	})
	for _, name := range []string{"featury-app", "sprint12", "fox", "dogs", "webs-built", "deploys-eu"} {
		assert(t, b.Owner.Post(name, "x").CreatedChannel, "%s was not created", name)
	}
}

func TestCreateOverridesANearName(t *testing.T) {
	b := start(t)
	b.Owner.Post("deploys", "hello")
	equal(t, "created", b.Owner.Post("deploy", M{"body": "x", "create": true}).CreatedChannel, true)
	equal(t, "created again", b.Owner.Post("deploy", M{"body": "x", "create": true}).CreatedChannel, false)
	b.Owner.Post("deploy", "an existing name is never refused")
	equalSet(t, "near both", b.Owner.Try("deployz", "x").Refused(409, "near_name").Suggestions, "deploy", "deploys")
}

func TestAMistypedNameIsAnsweredWithNearOnes(t *testing.T) {
	b := start(t)
	b.Agent("scout").Post("deploys", "hello")
	equalList(t, "channels", b.Owner.Get("/v1/channels/deploy/messages").Refused(404, "not_found").Suggestions,
		"deploys")
	equalList(t, "actors",
		b.Owner.Do("POST /v1/dm", M{"to": "scuot", "body": "x"}).Refused(404, "not_found").Suggestions, "scout")
}

func TestAnArchivedChannelIsReadOnly(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	said := say(b.Owner, "deploys", "@scout old business")
	archived := archive(b, "deploys")
	assert(t, archived.ArchivedAt != nil, "archivedAt is not set")

	me := scout.Whoami()
	equal(t, "waiting", me.Waiting, 0)
	equalList(t, "the inbox", scout.Inbox().Items)
	scout.Try(archived.ID, "x").Refused(409, "archived")
	equalList(t, "read by name", seqs(scout.Read("deploys").Messages), said)
	equalList(t, "read by id", seqs(scout.Read(archived.ID).Messages), said)
	equalSet(t, "listed", names(scout.Channels().Channels), "general", "all-hands")
	equalSet(t, "listed on request", names(as[wire.Channels](scout.Get("/v1/channels?archived=true")).Channels),
		"general", "all-hands", "deploys")
	assert(t, scout.Post("deploy", "near an archived name").CreatedChannel, "no channel was made")
}

func TestArchivingFreesTheNameAndRestoringNeedsOne(t *testing.T) {
	b := start(t)
	old := b.Owner.Post("deploys", "old").Message
	archive(b, "deploys")
	heir := b.Owner.Post("deploys", "new")
	assert(t, heir.CreatedChannel && heir.Message.ChannelID != old.ChannelID, "the post went to the archived channel")
	equalList(t, "the name means the active one", seqs(b.Owner.Read("deploys").Messages), heir.Message.Seq)

	restore := "POST /v1/channels/" + old.ChannelID + "/restore"
	unchanged(t, b, func() {
		b.Owner.Do(restore, M{}).Refused(409, "conflict")
		b.Owner.Do(restore, M{"name": "general"}).Refused(409, "conflict")
		b.Owner.Do(restore, M{"name": "Not Valid"}).Refused(422, "invalid")
	})
	restored := as[wire.OneChannel](b.Owner.Do(restore, M{"name": "#Old-Deploys"})).Channel
	assert(t, restored.ID == old.ChannelID && restored.ArchivedAt == nil, "restored as %+v", restored)
	equal(t, "its message's channel", b.Owner.Message(old.Seq).Message.Channel, "old-deploys")
	equal(t, "posting to it", b.Owner.Post("old-deploys", "again").Message.ChannelID, old.ChannelID)
}

func TestTheFirstTwoChannelsAndThreadsCannotBeArchived(t *testing.T) {
	b := start(t)
	b.Agent("scout")
	unchanged(t, b, func() {
		for _, channel := range []string{"general", "all-hands", "@scout"} {
			b.Owner.Do("POST /v1/channels/"+channel+"/archive", M{}).Refused(422, "invalid")
		}
	})
}

func TestSpeakingFollowsAndReadingOrBeingTaggedDoesNot(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Owner.Post("deploys", "@scout look")
	scout.Read("deploys")
	b.Owner.Post("deploys", "unheard")
	equalList(t, "heard after reading", scout.Since().Followed)

	equalList(t, "the past, on speaking", scout.Post("deploys", "here").Since.Followed)
	heard := say(b.Owner, "deploys", "heard")
	equalList(t, "heard after speaking", previews(scout.Since().Followed), heard)
}

func TestOnlyAnExplicitFollowUnmutes(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	scout.Post("deploys", "hello")
	equal(t, "following", scout.Mute("deploys").Following, false)
	scout.Post("deploys", "speaking while muted")
	b.Owner.Post("deploys", "unheard")
	equalList(t, "heard while muted", scout.Since().Followed)
	equal(t, "muted", scout.Channel("deploys").Muted, true)

	followed := scout.Follow("deploys")
	equal(t, "following", followed.Following, true)
	equalList(t, "the past, on following", followed.Since.Followed)
	heard := say(b.Owner, "deploys", "heard")
	equalList(t, "following twice loses nothing", previews(scout.Follow("deploys").Since.Followed), heard)
	equal(t, "muted", scout.Channel("deploys").Muted, false)
}

func TestPeopleHearEveryChannelThatTheyHaveNotMuted(t *testing.T) {
	b := start(t)
	b.Agent("scout").Post("deploys", "hello")
	equal(t, "following", b.Owner.Channel("deploys").Following, true)
	b.Owner.Mute("deploys")
	deploys := b.Owner.Channel("deploys")
	equalList(t, "following and muted", []bool{deploys.Following, deploys.Muted}, false, true)
}

func TestAllHandsAndThreadsCannotBeFollowedOrMuted(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Agent("pilot")
	for _, channel := range []string{"all-hands", "@ada", "@pilot", scout.Channel("@ada").ID} {
		scout.Do("POST /v1/channels/"+channel+"/follow", nil).Refused(400, "not_followable")
		scout.Do("DELETE /v1/channels/"+channel+"/follow", nil).Refused(400, "not_followable")
	}
}

func TestAChannelHasATopicOfOneLine(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	scout.Post("deploys", "hello")
	topic := func(topic string) *Response { return scout.Do("PATCH /v1/channels/deploys", M{"topic": topic}) }
	topic("What ships, and when").OK()
	topic("two\nlines").Refused(422, "invalid")
	topic("nul\x00").Refused(422, "invalid")
	contains(t, "the refusal", topic(strings.Repeat("é", 201)).Refused(422, "invalid").Detail, "200")
	equal(t, "the topic", b.Owner.Channel("deploys").Topic, "What ships, and when")
	equal(t, "cleared", as[wire.OneChannel](topic("")).Channel.Topic, "")
}
