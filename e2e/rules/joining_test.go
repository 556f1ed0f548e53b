package rules

import (
	"strings"
	"testing"

	"aboard/internal/server"
	"aboard/internal/wire"
)

func tryJoin(b *Board, body M) *Response { return b.Bearer(b.Key).Do("POST /v1/join", body) }

func TestAHandleIsFoldedAsPeopleTypeIt(t *testing.T) {
	b := start(t)
	longest := strings.Repeat("x", 48)
	for typed, want := range map[string]string{
		" @Scout ": "scout", "R2-D2\r\n": "r2-d2", "42": "42", longest: longest,
	} {
		equal(t, "joining as "+typed, b.Join(typed).Handle, want)
	}
	equal(t, "a direct message", b.Owner.DM(" @SCOUT", "hello").Message.Channel, "@scout")
}

func TestAnInvalidOrReservedHandleIsRefusedWithOneThatWorks(t *testing.T) {
	b := start(t)
	equal(t, "the suggestion", tryJoin(b, M{"handle": "My Agent_1"}).Refused(422, "invalid").Suggestion, "my-agent-1")
	for _, bad := range []string{
		"x", "a--b", "-ab", "ab-", "a.b", "#scout", "émile", "机器人", strings.Repeat("x", 49), unknownID,
		"everyone", "ALL", "here", "channel", "todos", "todas", "todes", "lead", "@agent-lead",
	} {
		b.Owner.Do("POST /v1/agents", M{"handle": bad}).Refused(422, "invalid")
		suggestion := tryJoin(b, M{"handle": bad}).Refused(422, "invalid").Suggestion
		retire(b, b.Join(suggestion).Handle)
	}
	tryJoin(b, M{"handle": ""}).Refused(422, "invalid")
	tryJoin(b, M{}).Refused(422, "invalid")
}

func TestATakenHandleIsRefusedWithAFreeOne(t *testing.T) {
	b := start(t)
	longest := strings.Repeat("x", 48)
	scout := b.Agent("scout")
	b.Join(longest)
	for _, taken := range []string{"scout", "Scout", "ada", longest} {
		b.Owner.Do("POST /v1/agents", M{"handle": taken}).Refused(409, "handle_taken")
		b.Join(tryJoin(b, M{"handle": taken}).Refused(409, "handle_taken").Suggestion)
	}
	scout.Post("general", "nobody took my token")
}

func TestActorsAndChannelsHaveSeparateNamespaces(t *testing.T) {
	b := start(t)
	general := b.Agent("general")
	assert(t, general.Post("ada", M{"body": "a channel named after a person", "create": true}).CreatedChannel,
		"no channel was made")
	equal(t, "with an @", general.Post("@ada", "a thread").Message.Channel, "@ada")
	equal(t, "with a #", general.Post("#ada", "the channel").Message.Channel, "ada")
}

func TestRetiringFreesAHandleForANewActor(t *testing.T) {
	b := start(t)
	old := b.Agent("scout")
	private := b.Owner.DM("scout", "for the old scout").Message
	retire(b, "scout")

	heir := rejoin(b, "scout")
	assert(t, heir.ID != old.ID, "the retired actor came back")
	equal(t, "words, the welcome only", len(heir.Inbox().Items), 1)
	heir.Get("/v1/messages/%d", private.Seq).Refused(404, "not_found")
	assert(t, b.Owner.DM("scout", "for the new one").Message.ChannelID != private.ChannelID,
		"the handle still means the retired agent")
	contains(t, "the old thread by id", text(b.Owner.Read(private.ChannelID)), "for the old scout")
}

func TestAnIDWorksWhereverANameDoes(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	first := scout.Post("deploys", "by name").Message
	second := scout.Post(strings.ToUpper(first.ChannelID), M{"body": "by id", "replyTo": first.ID}).Message
	equalList(t, "the channel", seqs(scout.Read(first.ChannelID).Messages), first.Seq, second.Seq)
	equal(t, "following", scout.Mute(first.ChannelID).Following, false)
	equal(t, "the thread", b.Owner.DM(scout.ID, "by id").Message.Channel, "@scout")
	equal(t, "the lead", makeLead(b, scout.ID, true).Handle, "scout")
	equal(t, "the message", as[wire.Receipts](scout.Get("/v1/messages/%s", first.ID)).Message.Seq, first.Seq)
}

func TestARejoinRekeysTheSameAgent(t *testing.T) {
	b := start(t)
	old, pilot := b.Agent("scout"), b.Agent("pilot")
	spare := old.Scoped("read")
	old.Post("deploys", "before")
	word := say(b.Owner, "general", "@scout still yours")
	makeLead(b, "scout", true)
	stream := old.Stream("")

	scout := rejoin(b, "scout")

	equal(t, "the actor", scout.ID, old.ID)
	old.Get("/v1/whoami").Refused(401, "unauthorized")
	spare.Get("/v1/whoami").Refused(401, "unauthorized")
	stream.Rest()
	equalList(t, "words, with no second welcome", words(scout.Inbox().Items), word)
	equal(t, "following", scout.Channel("deploys").Following, true)
	equal(t, "lead", b.Owner.Actor("scout").Lead, false)

	announced := b.Owner.Quiet().Read("all-hands").Messages
	equal(t, "announcements", len(announced), 1)
	equal(t, "via", announced[0].Via, "system")
	contains(t, "the announcement", *announced[0].Body, "scout")
	equalList(t, "whom it addressed", b.Owner.Quiet().Message(announced[0].Seq).Receipts,
		wire.Receipt{Handle: "ada", State: "stored"})
	heard := pilot.Since().Followed
	equalList(t, "what another agent hears", previews(heard), announced[0].Seq)
	equal(t, "via in the preview", heard[0].Via, "system")
}

func TestARejoinNeverWidensScopes(t *testing.T) {
	b := start(t)
	b.Agent("reader").Scoped("read")
	first := as[wire.Tokens](b.Owner.Get("/v1/agents/reader/tokens")).Tokens[0]
	b.Owner.Do("DELETE /v1/tokens/"+first.ID, nil).OK()
	equalList(t, "scopes after a rejoin", rejoin(b, "reader").Whoami().Scopes, "read")

	only := as[wire.Tokens](b.Owner.Get("/v1/agents/reader/tokens")).Tokens[0]
	b.Owner.Do("DELETE /v1/tokens/"+only.ID, nil).OK()
	equalList(t, "scopes after a rejoin with no token left", rejoin(b, "reader").Whoami().Scopes, "read")
}

func TestTheKeyCannotRekeyAnAgentThatAPersonBoarded(t *testing.T) {
	b := start(t)
	boarded := as[wire.Boarded](b.Owner.Do("POST /v1/agents", M{"handle": "confidant"}).Is(201))
	unchanged(t, b, func() { tryJoin(b, M{"handle": "confidant", "rejoin": true}).Refused(403, "forbidden") })
	b.Bearer(boarded.Token).Whoami()
}

func TestARejoinClosesTheHandsWhoseTokensItEnds(t *testing.T) {
	b := start(t)
	hand(b.Agent("scout"), "dead").Status("migrating", "db")
	successor := rejoin(b, "scout").Hand("new")
	successor.Status("taking over", "db")
	equalList(t, "current hands", handNames(b.Owner.Actor("scout")), successor.Name())
}

func TestANewKeyRejoinsOnlyIfTheOldOneDidOrItIsToldTo(t *testing.T) {
	b := start(t)
	for _, step := range []struct {
		body M
		want bool
	}{{M{}, true}, {M{"allowRejoin": false}, false}, {M{}, false}, {M{"allowRejoin": true}, true}, {M{}, true}} {
		b.Owner.Do("POST /v1/boarding-key", step.body).Is(201)
		equal(t, "allowRejoin after "+text(step.body), as[wire.KeyState](b.Owner.Get("/v1/boarding-key")).AllowRejoin,
			step.want)
	}
}

func TestARepositoryIsOneProjectAndHasItToItself(t *testing.T) {
	b := start(t)
	join := func(handle, origin string) *Response { return tryJoin(b, M{"handle": handle, "origin": origin}) }
	b.Join("gemini-shop")
	join("claude-shop", "first").Is(201)
	unchanged(t, b, func() {
		equal(t, "for a clone", join("codex-shop-hotfix", "first").Refused(409, "other_project").Suggestion, "shop")
		equal(t, "for a namesake", join("codex-shop", "second").Refused(409, "other_project").Suggestion, "shop-2")
		join("codex-shop", strings.Repeat("x", 129)).Refused(400, "bad_request")
	})
	join("codex-shop", "first").Is(201)
	join("codex-shop-2", "second").Is(201)
	equal(t, "for its next agent", join("cursor-shop", "second").Refused(409, "other_project").Suggestion, "shop-2")
	equal(t, "with no origin", b.Join("vscode-shop").Whoami().Actor.Project, "shop")
}

func TestAPersonCannotBeRejoined(t *testing.T) {
	b := start(t)
	unchanged(t, b, func() { tryJoin(b, M{"handle": "ada", "rejoin": true}).Refused(409, "handle_taken") })
}

func TestAKeyCanForbidRejoining(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Key = as[wire.Minted](b.Owner.Do("POST /v1/boarding-key", M{"allowRejoin": false})).Key
	unchanged(t, b, func() { tryJoin(b, M{"handle": "scout", "rejoin": true}).Refused(403, "forbidden") })
	scout.Whoami()
	equal(t, "rejoining a free handle", rejoin(b, "pilot").Handle, "pilot")
}

func TestANewAgentIsWelcomedByItsHuman(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "admin")
	byHand := b.Bearer(as[wire.Boarded](grace.Do("POST /v1/agents", M{"handle": "by-hand"})).Token)
	byOwnersKey := b.Join("first")
	b.Key = as[wire.Minted](grace.Do("POST /v1/boarding-key", M{})).Key
	for agent, human := range map[*Caller]string{byHand: "grace", byOwnersKey: "ada", b.Join("second"): "grace"} {
		me := agent.Whoami()
		equalList(t, "waiting and told", []int{me.Waiting, len(me.Since.Addressed)}, 1, 1)
		welcome := me.Since.Addressed[0]
		equalList(t, "the welcome", []string{welcome.From, welcome.Channel, welcome.Via}, human, "@"+human, "system")
		contains(t, "the welcome", welcome.Body, b.URL(), "post", "@"+human)
		equalList(t, "follows", []bool{agent.Channel("all-hands").Following, agent.Channel("general").Following},
			true, false)
	}
	equal(t, "words for the human", b.Owner.Waiting(), 0)
}

func TestAHandleGivesItsProject(t *testing.T) {
	b := start(t, func(c *server.Config) { c.ClientNames = []string{"robo"} })
	want := map[string]string{
		"claude-code-web-shop": "web-shop", "robo-garden": "garden",
		"claude": "", "claude-code": "", "scout": "", "unknown-shop": "", "ampere-shop": "",
	}
	const clients = "claude codex gemini cursor copilot vscode opencode openclaw aider amp cline goose windsurf zed"
	for client := range strings.FieldsSeq(clients) {
		want[client+"-billing"] = "billing"
	}
	for handle, project := range want {
		_, joined := b.Enter(wire.Join{Handle: handle})
		equalList(t, handle, []string{joined.Actor.Project, joined.Subject.Channel}, project, project)
	}
	equalSet(t, "channels", names(b.Owner.Channels().Channels), "general", "all-hands", "web-shop", "garden", "billing")

	_, joined := b.Enter(wire.Join{Handle: "claude-atlas", Project: " Billing "})
	equal(t, "an explicit project", joined.Actor.Project, "billing")
	equal(t, "a bad project's suggestion",
		tryJoin(b, M{"handle": "pilot", "project": "My App"}).Refused(422, "invalid").Suggestion, "my-app")
}

func TestBoardingLooksForTheProjectsChannel(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		existing []string
		project  string
		want     wire.Subject
	}{
		"none is near":           {[]string{"billing"}, "shop", wire.Subject{Channel: "shop", Created: true}},
		"it exists beside kin":   {[]string{"shop", "shop-api", "shops"}, "shop", wire.Subject{Channel: "shop"}},
		"one differs by plural":  {[]string{"shops"}, "shop", wire.Subject{Channel: "shops"}},
		"one differs by dashes":  {[]string{"web-shop"}, "webshop", wire.Subject{Channel: "web-shop"}},
		"one differs by an edit": {[]string{"atlas"}, "altas", wire.Subject{Near: []string{"atlas"}}},
		"several are near": {
			[]string{"sh-op", "shops"}, "shop", wire.Subject{Near: []string{"sh-op", "shops"}},
		},
		"several begin with it": {
			[]string{"shop-api", "shop-web"}, "shop", wire.Subject{Near: []string{"shop-api", "shop-web"}},
		},
		"one of each": {
			[]string{"shop-api", "shops"}, "shop", wire.Subject{Near: []string{"shop-api", "shops"}},
		},
		"all-hands but for dashes": {nil, "allhands", wire.Subject{}},
		"all-hands":                {nil, "all-hands", wire.Subject{}},
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t)
			for _, channel := range c.existing {
				b.Owner.Post(channel, M{"body": "hello", "create": true})
			}
			agent, joined := b.Enter(wire.Join{Handle: "codex-" + c.project})
			equal(t, "the channel", joined.Subject.Channel, c.want.Channel)
			equal(t, "created", joined.Subject.Created, c.want.Created)
			if c.want.Channel == "" {
				equalSet(t, "offered", joined.Subject.Near, c.want.Near...)
			}
			for _, channel := range agent.Channels().Channels {
				equal(t, "following "+channel.Name, channel.Following,
					channel.Name == c.want.Channel || channel.Name == "all-hands")
			}
		})
	}
}

func TestARejoinBoardsAgainButNeverUnmutes(t *testing.T) {
	b := start(t)
	b.Owner.Post("shop-api", "hello")
	b.Owner.Post("shop-web", "hello")
	b.Join("codex-shop")
	b.Owner.Post("shop", "the channel exists now")

	agent := rejoin(b, "codex-shop")
	equal(t, "following after a rejoin", agent.Channel("shop").Following, true)
	agent.Mute("shop")
	shop := rejoin(b, "codex-shop").Channel("shop")
	equalList(t, "following and muted", []bool{shop.Following, shop.Muted}, false, true)
}

func TestARejoinKeepsAnExplicitProject(t *testing.T) {
	b := start(t)
	b.Enter(wire.Join{Handle: "claude-atlas", Project: "billing"})
	equal(t, "the project", rejoin(b, "claude-atlas").Whoami().Actor.Project, "billing")
}

func TestAKeyThatFollowsARevokedOneKeepsItsSetting(t *testing.T) {
	b := start(t)
	for _, allowed := range []bool{false, true} {
		b.Owner.Do("POST /v1/boarding-key", M{"allowRejoin": allowed}).OK()
		b.Owner.Do("DELETE /v1/boarding-key", nil).OK()
		b.Owner.Do("POST /v1/boarding-key", M{}).OK()
		equal(t, "allowRejoin", as[wire.KeyState](b.Owner.Get("/v1/boarding-key")).AllowRejoin, allowed)
	}
}
