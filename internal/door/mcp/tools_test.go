package mcp_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestWhoamiGivesTheMapFirstAndThenOnRequest(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Join("claude-shop"))
	first := use[wire.Whoami](s, "whoami", nil)
	if first.Actor.Handle != "claude-shop" || first.Actor.Project != "shop" || len(first.Scopes) != 3 ||
		first.Map == nil || !slices.Contains(first.Map.Channels, "shop") || len(first.Since.Addressed) != 1 {
		t.Errorf("the first answer is %+v", first)
	}
	if use[wire.Whoami](s, "whoami", nil).Map != nil || use[wire.Whoami](s, "whoami", M{"map": true}).Map == nil {
		t.Error("the map should come again only when asked for")
	}
}

func TestOneHandTakesAKeyAndTheOtherIsToldWho(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("claude-shop")
	one, two := connect(t, b, agent), connect(t, b, agent)
	holder := one.hand().Name
	set := use[wire.StatusSet](one, "set_status", M{
		"text": "migrating", "holds": []string{"migration-028"}, "ttl": 600,
	})
	if set.Status.Text != "" || !set.Status.ExpiresAt.Equal(b.Now().Add(10*time.Minute)) {
		t.Errorf("the status is %+v", set.Status)
	}
	clash := two.refused("set_status", M{"holds": []string{"migration-028"}}, fault.Held).Conflicts
	if len(clash) != 1 || clash[0].Hand != holder {
		t.Errorf("the conflicts are %+v, want hand %s", clash, holder)
	}

	directory := use[wire.Directory](two, "directory", nil)
	isMe := func(a wire.Actor) bool { return a.Handle == agent.Handle }
	me := directory.Actors[slices.IndexFunc(directory.Actors, isMe)]
	isHolder := func(h wire.Hand) bool {
		return h.Name == holder && h.Status.Text == "migrating" && h.Status.Holds[0] == "migration-028"
	}
	followsShop := func(c wire.Channel) bool { return c.Name == "shop" && c.Following }
	if !slices.ContainsFunc(me.Hands, isHolder) || !slices.ContainsFunc(directory.Channels, followsShop) {
		t.Errorf("the directory is %+v", directory)
	}

	renewed := use[wire.StatusSet](one, "set_status", M{"ttl": 60}).Status
	if renewed.Text != "migrating" || len(renewed.Holds) != 1 {
		t.Errorf("renewed, the status is %+v", renewed)
	}
	one.refused("set_status", M{"clear": true, "text": "next"}, fault.Invalid)
	released := use[wire.Released](one, "set_status", M{"clear": true}).Released
	if !slices.Equal(released, []string{"migration-028"}) {
		t.Errorf("released %v", released)
	}
	two.text("set_status", M{"holds": []string{"migration-028"}})
}

func TestPostReadAndRetract(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	first := use[wire.Posted](s, "post", M{"channel": "#Deploys", "body": "@ada v2 <is> out"})
	if !first.CreatedChannel || first.Message.Channel != "deploys" || first.Message.Body != nil ||
		first.Addressed[0].Handle != "ada" {
		t.Errorf("posted %+v", first)
	}
	reply := use[wire.Posted](s, "post", M{
		"channel": "deploys", "body": "roll back?", "replyTo": first.Message.Seq, "blocked": true,
		"metadata": M{"build": int64(9007199254740993)},
	}).Message

	page := use[wire.Page](s, "read", M{"channel": "deploys", "limit": 1})
	if m := page.Messages[0]; !page.More || *m.Body != "roll back?" || m.From != "scout" || m.ID != "" ||
		m.ReplyTo.Seq != first.Message.Seq || string(m.Metadata) != `{"blocked":true,"build":9007199254740993}` {
		t.Errorf("read %+v", page)
	}
	older := s.text("read", M{"channel": "deploys", "before": reply.Seq})
	if !strings.Contains(older, "v2 <is> out") || strings.Contains(older, "roll back") {
		t.Errorf("the older page is %s", older)
	}
	if flags := boardtest.As[wire.Messages](b.Owner.Get("/v1/flags")).Messages; len(flags) != 1 {
		t.Errorf("the open flags are %+v", flags)
	}

	retracted := use[wire.OneMessage](s, "retract", M{"seq": reply.Seq}).Message
	if retracted.DeletedAt == nil || b.Owner.Message(reply.Seq).Message.Body != nil {
		t.Error("the message was not deleted")
	}
	s.text("read", M{"channel": "deploys"})
	s.refused("retract", M{"seq": b.Owner.Post("general", "mine").Message.Seq}, fault.Forbidden)
}

func TestRefusalsCanBeOverriddenWhereTheBoardAllows(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	b.Owner.Post("deploys", "here")
	near := s.refused("post", M{"channel": "deploy", "body": "a"}, fault.NearName).Suggestions
	if !slices.Equal(near, []string{"deploys"}) {
		t.Errorf("suggested %v", near)
	}
	s.text("post", M{"channel": "deploy", "body": "a", "create": true})
	token := "ab_" + strings.Repeat("x7Qp", 8)
	s.refused("dm", M{"to": "ada", "body": token}, fault.LooksLikeSecret)
	s.text("dm", M{"to": "ada", "body": token, "allowSecret": true})
}

func TestBadArgumentsAreToolErrorsThatNameTheArgument(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	for says, args := range map[string]M{
		`"channel" is required`:     {"body": "a"},
		`"private". This call take`: {"channel": "general", "body": "a", "private": true},
		`"to". This call take`:      {"channel": "general", "body": "a", "to": "ada"},
		`given twice`:               {"channel": "general", "body": "a", "text": "b"},
		`takes a list`:              {"channel": "general", "body": "a", "options": "yes, no"},
		`replyTo must be`:           {"channel": "general", "body": "a", "replyTo": 1.5},
		`"blocked" has a JSON`:      {"channel": "general", "body": "a", "blocked": "yes"},
		`etadata`:                   {"channel": "general", "body": "a", "blocked": true, "metadata": []int{1}},
	} {
		if detail := s.refused("post", args, fault.Invalid).Detail; !strings.Contains(detail, says) {
			t.Errorf("%q does not say %q", detail, says)
		}
	}
}

func TestADirectMessageWaitsInTheInboxUntilAcked(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	b.Advance(time.Microsecond)
	scout, pilot := connect(t, b, b.Agent("scout")), connect(t, b, b.Agent("pilot"))
	sent := use[wire.Posted](scout, "dm", M{"to": "@pilot", "body": "yours now", "blocked": true})
	if sent.Message.Channel != "@pilot" {
		t.Errorf("sent %+v", sent)
	}
	inbox := use[wire.Inbox](pilot, "inbox", nil)
	if inbox.Waiting != 1 || inbox.Items[0].Body != "yours now" ||
		string(inbox.Items[0].Metadata) != `{"blocked":true}` {
		t.Errorf("the inbox is %+v", inbox)
	}
	acked := use[wire.Inbox](pilot, "inbox", M{"ack": true, "wait": 3600})
	if acked.Waiting != 0 || len(acked.Items) != 1 {
		t.Errorf("acked, the inbox is %+v", acked)
	}
	if text := pilot.text("inbox", M{"wait": 0.01}); text != `{"more":false,"waiting":0,"since":{}}` {
		t.Errorf("an empty inbox is %s", text)
	}
}

func TestFollowBringsPreviewsUntilStopped(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	on := use[wire.Following](s, "follow", M{"channel": "general"})
	b.Owner.Post("general", "news")
	told := use[wire.Whoami](s, "whoami", nil).Since.Followed
	off := use[wire.Following](s, "follow", M{"channel": "general", "stop": true})
	b.Owner.Post("general", "more news")
	after := use[wire.Whoami](s, "whoami", nil).Since.Followed
	if !on.Following || len(told) != 1 || off.Following || after != nil {
		t.Errorf("following=%t told %+v; following=%t told %+v", on.Following, told, off.Following, after)
	}
	s.refused("follow", M{"channel": "all-hands"}, fault.NotFollowable)
}

func TestTheContextBudgetHolds(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("claude-shop")
	list := M{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
	post := toolCall("post", M{"channel": "shop", "body": strings.Repeat("long ", 200)})
	for what, c := range map[string]struct {
		text string
		most int
	}{
		"instructions": {connect(t, b, agent).InitializeResult().Instructions, 1200},
		"tools/list":   {payload(raw(agent).Do("POST /mcp", list)), 5000},
		"a post":       {payload(raw(agent).Do("POST /mcp", post)), 200},
	} {
		t.Logf("%s: %d bytes", what, len(c.text))
		if len(c.text) < 100 || len(c.text) > c.most {
			t.Errorf("%s takes %d bytes of %d: %s", what, len(c.text), c.most, c.text)
		}
	}
}

func TestSchemasAreFlatEnoughForEveryClient(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	list, err := connect(t, b, b.Agent("scout")).ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) < 9 {
		t.Fatalf("listed %+v, %v", list, err)
	}
	for _, tool := range list.Tools {
		var schema struct {
			Properties map[string]struct {
				Type       string
				Items      any
				Properties map[string]any
			}
		}
		text, _ := json.Marshal(tool.InputSchema)
		if err := json.Unmarshal(text, &schema); err != nil || schema.Properties == nil || tool.OutputSchema != nil {
			t.Errorf("%s takes %s: %v", tool.Name, text, err)
		}
		for name, property := range schema.Properties {
			if property.Type == "" ||
				property.Type == "array" && property.Items == nil ||
				property.Type == "object" && len(property.Properties) == 0 {
				t.Errorf("%s of %s has no single type", name, tool.Name)
			}
		}
	}
}
