package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

func TestATokenIsShownOnce(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	issued := as[wire.Issued](b.Owner.Do("POST /v1/agents/scout/tokens", M{}).Is(201))
	for _, token := range []string{scout.Token, issued.Token} {
		assert(t, regexp.MustCompile(`^ab_[A-Za-z0-9]{32}$`).MatchString(token), "a token has the wrong form")
		equalSet(t, "scopes", b.Bearer(token).Whoami().Scopes, "read", "post", "dm")
	}
	listed := b.Owner.Get("/v1/agents/scout/tokens")
	equal(t, "tokens", len(as[wire.Tokens](listed).Tokens), 2)
	omits(t, "the list", text(listed), scout.Token, issued.Token)
	b.Owner.Do("POST /v1/agents/scout/tokens", M{"scopes": []string{"root"}}).Refused(422, "invalid")
}

func TestNoCredentialIsStoredOrLogged(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	ticket := as[wire.Ticket](scout.Do("POST /v1/stream/tickets", nil)).Ticket
	b.Bearer("").Stream("ticket=" + ticket).Close()
	scout.Try("general", "my token is "+scout.Token).Refused(422, "looks_like_secret")
	b.Bearer("").Get("/v1/whoami?token=%s", scout.Token).Refused(401, "unauthorized")
	credentials := []string{
		scout.Token, ticket, b.Key, b.Owner.Token, boardtest.Code(b.Console()),
		boardtest.Code(b.Link("ada@example.test", "")),
	}
	b.Stop()

	omits(t, "the log", b.Log(), credentials...)
	files, _ := filepath.Glob(filepath.Join(b.Config().Data, "*"))
	assert(t, len(files) > 0 || b.Config().Database != "", "the data directory is empty")
	for _, file := range files {
		content, err := os.ReadFile(file)
		assert(t, err == nil, "read %s: %v", file, err)
		for i, credential := range credentials {
			assert(t, !regexp.MustCompile(regexp.QuoteMeta(credential)).Match(content),
				"%s holds credential %d", file, i)
		}
	}
}

func TestAQueryStringNeverAuthenticates(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	ticket := as[wire.Ticket](scout.Do("POST /v1/stream/tickets", nil)).Ticket
	for _, name := range []string{"token", "access_token", "ticket"} {
		b.Bearer("").Get("/v1/whoami?%s=%s", name, scout.Token).Refused(401, "unauthorized")
		b.Bearer("").Get("/v1/stream?%s=%s", name, scout.Token).Refused(401, "unauthorized")
	}
	b.Bearer("").Get("/v1/whoami?ticket=%s", ticket).Refused(401, "unauthorized")
	b.Bearer(ticket).Get("/v1/whoami").Refused(401, "unauthorized")
}

func TestTokensDoNotTimeOut(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Advance(3 * 365 * 24 * time.Hour)
	b.Restart()
	scout.Post("general", "back from a long sleep")
}

func TestEachActionNeedsItsScope(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	mine := say(scout, "deploys", "mine")
	without := map[string]*Caller{
		"read": scout.Scoped("post", "dm"), "post": scout.Scoped("read", "dm"), "dm": scout.Scoped("read", "post"),
	}
	for scope, calls := range map[string][]call{
		"read": {
			{"GET /v1/channels", nil},
			{"GET /v1/actors", nil},
			{"GET /v1/channels/general/messages", nil},
			{fmt.Sprint("GET /v1/messages/", mine), nil},
			{"GET /v1/flags", nil},
			{"GET /v1/holds", nil},
			{"POST /v1/inbox", M{}},
			{"GET /v1/stream", nil},
		},
		"post": {
			{"POST /v1/channels/general/messages", M{"body": "x"}},
			{"POST /v1/channels/general/follow", nil},
			{"DELETE /v1/channels/deploys/follow", nil},
			{"PATCH /v1/channels/deploys", M{"topic": "x"}},
			{"PUT /v1/status", M{"text": "x"}},
			{"DELETE /v1/status", nil},
			{fmt.Sprint("DELETE /v1/messages/", mine), nil},
		},
		"dm": {
			{"POST /v1/dm", M{"to": "ada", "body": "x"}},
			{"POST /v1/channels/@ada/messages", M{"body": "x"}},
			{"POST /v1/channels/" + scout.Channel("@ada").ID + "/messages", M{"body": "x"}},
		},
	} {
		unchanged(t, b, func() {
			for _, c := range calls {
				contains(t, c.route, without[scope].Do(c.route, c.body).Refused(403, "missing_scope").Detail, scope)
			}
		})
	}
	scout.Scoped("post").Post("general", "post alone is enough")
	scout.Scoped("dm").DM("ada", "dm alone is enough")
	scout.Scoped("dm").Post("@ada", "by either route")
	scout.Scoped("read").Read("general")
	equalList(t, "whoami with no useful scope", scout.Scoped("admin").Whoami().Scopes, "admin")
}

func TestATokenWithoutReadLearnsNothingAndMovesNoCursor(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	writer := scout.Scoped("post", "dm")
	word := say(b.Owner, "general", "@scout confidential")
	b.Owner.Status("confidential work")

	posted := writer.Post("general", "I cannot read")
	equal(t, "the tail", posted.Tail, wire.Tail{Since: &wire.Since{}})
	omits(t, "a new hand's map", text(writer.Hand("new").Get("/v1/whoami?map=true").OK()), "confidential")
	equalList(t, "what the full token is told", words(scout.Since().Addressed), word)
}

func TestCitingWithoutReadShowsNoPreview(t *testing.T) {
	b := start(t)
	writer := b.Agent("scout").Scoped("post")
	seq := say(b.Owner, "general", "confidential plans")
	omits(t, "the answer", text(writer.Try("general", M{"body": "what was that?", "replyTo": seq})), "confidential")
}

func TestDirectMessagesStayWaitingForATokenThatMaySeeThem(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	public := scout.Scoped("read", "post")
	stream := public.Stream("")
	private := b.Owner.DM("scout", "confidential").Message
	open := say(b.Owner, "general", "@scout in the open")

	me := public.Whoami()
	equalList(t, "told without dm", words(me.Since.Addressed), open)
	equal(t, "waiting without dm", me.Waiting, 1)
	equalList(t, "acked without dm", words(public.Ack().Items), open)
	equalList(t, "streamed without dm", created(stream.Through(open)), open)
	equalList(t, "threads without dm", public.Channels().Threads)
	equalList(t, "the map's threads", as[wire.Whoami](public.Get("/v1/whoami?map=true")).Map.Threads)
	for _, path := range []string{
		"channels/@ada/messages", "channels/" + private.ChannelID + "/messages", "messages/" + private.ID,
	} {
		r := public.Get("/v1/%s", path)
		assert(t, r.Status == 403 || r.Status == 404, "want a refusal, but %s", r)
	}

	me = scout.Whoami()
	equalList(t, "told with dm", words(me.Since.Addressed), private.Seq)
	equal(t, "waiting with dm", me.Waiting, 1)
}

func TestRevokingATokenEndsItsCallsStreamsWaitsAndTickets(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	issued := as[wire.Issued](b.Owner.Do("POST /v1/agents/scout/tokens", M{}))
	doomed := scout.Hand("doomed")
	doomed.Token = issued.Token
	wait := doomed.Wait(wire.InboxQuery{})
	stream, spared := doomed.Stream(""), scout.Stream("")
	ticket := as[wire.Ticket](doomed.Do("POST /v1/stream/tickets", nil)).Ticket
	byTicket := b.Bearer("").Stream("ticket=" + as[wire.Ticket](doomed.Do("POST /v1/stream/tickets", nil)).Ticket)

	b.Owner.Do("DELETE /v1/tokens/"+issued.ID, nil).OK()

	unchanged(t, b, func() { doomed.Try("general", "too late").Refused(401, "unauthorized") })
	after := say(b.Owner, "general", "@scout after the revocation")
	wait().Refused(401, "unauthorized")
	equalList(t, "the revoked stream", created(stream.Rest()))
	equalList(t, "the stream opened by ticket", created(byTicket.Rest()))
	b.Bearer("").Get("/v1/stream?ticket=%s", ticket).Refused(401, "unauthorized")
	equalList(t, "the other token's stream", created(spared.Through(after)), after)
	equal(t, "tokens left", len(as[wire.Tokens](b.Owner.Get("/v1/agents/scout/tokens")).Tokens), 1)
}

func TestRetiringAnAgentEndsItsAccessAndKeepsItsHistory(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	said := say(scout, "general", "my last words")
	wait, stream := scout.Wait(wire.InboxQuery{}), scout.Stream("")

	assert(t, retire(b, "scout").RetiredAt != nil, "retiredAt is not set")

	scout.Get("/v1/whoami").Refused(401, "unauthorized")
	wait().Refused(401, "unauthorized")
	stream.Rest()
	equal(t, "the author", b.Owner.Message(said).Message.From, "scout")
	equalList(t, "a tag", addressed(b.Owner.Post("general", "@scout are you there?")))
	r := b.Owner.Do("POST /v1/agents/"+scout.ID+"/tokens", M{})
	assert(t, r.Status == 404 || r.Status == 409, "a token for a retired agent: %s", r)
}

func TestTheBoardingKeyCanOnlyJoin(t *testing.T) {
	b := start(t)
	key := b.Bearer(b.Key)
	key.Get("/v1/whoami").Refused(401, "unauthorized")
	key.Get("/v1/stream").Refused(401, "unauthorized")
	key.Try("general", "hello").Refused(401, "unauthorized")
	for _, other := range []*Caller{b.Agent("scout"), b.Owner, b.Bearer("")} {
		other.Do("POST /v1/join", M{"handle": "extra"}).Refused(401, "unauthorized")
	}
}

func TestMintingAKeyEndsTheOldOne(t *testing.T) {
	b := start(t)
	scout, old := b.Agent("scout"), b.Key
	b.Key = as[wire.Minted](b.Owner.Do("POST /v1/boarding-key", M{}).Is(201)).Key
	b.Bearer(old).Do("POST /v1/join", M{"handle": "late"}).Refused(401, "unauthorized")
	b.Join("pilot")

	b.Owner.Do("DELETE /v1/boarding-key", nil).OK()
	b.Bearer(b.Key).Do("POST /v1/join", M{"handle": "late"}).Refused(401, "unauthorized")
	scout.Post("general", "my token is not the key")
}
