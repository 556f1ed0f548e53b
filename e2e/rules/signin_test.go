package rules

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/server"
	"aboard/internal/wire"
)

func requestLink(b *Board, email string) *Response {
	return b.Bearer("").Do("POST /v1/auth/request", M{"email": email})
}

// printedCode returns the code of the link that an action makes the console print.
func printedCode(t *testing.T, b *Board, action func()) string {
	t.Helper()
	printed := len(b.Console())
	action()
	boardtest.Eventually(t, "the console shows a link", func() bool {
		return boardtest.Code(b.Console()[printed:]) != ""
	})
	return boardtest.Code(b.Console())
}

func verify(b *Board, code string) *Response {
	return b.Bearer("").Do("POST /v1/auth/verify", M{"code": code, "bearer": true})
}

func TestABoardStartsWithItsOwnerAndTwoChannels(t *testing.T) {
	b := start(t)
	equalSet(t, "channels", names(b.Owner.Channels().Channels), "general", "all-hands")
	equal(t, "kind of all-hands", b.Owner.Channel("all-hands").Kind, "all-hands")
	equal(t, "kind of general", b.Owner.Channel("general").Kind, "channel")
	me := b.Owner.Whoami().Actor
	equalList(t, "the owner", []string{me.Handle, me.Kind, me.Role}, "ada", "person", "owner")
}

func TestTheFirstLinkAndKeyArePrintedOnce(t *testing.T) {
	b := start(t)
	contains(t, "the console", b.Console(),
		b.URL()+"/signin#code=", "aboard setup claude --url "+b.URL()+"\n", b.Key)
	printed := len(b.Console())
	b.Restart()
	contains(t, "a later start", b.Console()[printed:], b.URL())
	omits(t, "a later start", b.Console()[printed:], "abk_", "code=")
	b.Join("scout")
	omits(t, "the log", b.Log(), "ab_", "abk_", "abs_", "abc_", "abt_")
	equal(t, "the board", b.Owner.Whoami().Board.ID, b.ID)
}

func TestASignInLinkWorksOnce(t *testing.T) {
	b := start(t)
	code := printedCode(t, b, func() { requestLink(b, "ada@example.test").Is(202) })
	session := b.Redeem(code)
	equal(t, "who signed in", session.Whoami().Actor.ID, b.Owner.ID)
	assert(t, strings.HasPrefix(session.Token, "abs_"), "the session does not start with abs_")
	verify(b, code).Refused(401, "unauthorized")
	verify(b, "abc_nonsense").Refused(401, "unauthorized")
}

func TestASignInLinkLastsFifteenMinutes(t *testing.T) {
	b := start(t)
	early := boardtest.Code(b.Link("ada@example.test", ""))
	b.Advance(15*time.Minute - time.Second)
	verify(b, early).OK()
	late := boardtest.Code(b.Link("ada@example.test", ""))
	b.Advance(15*time.Minute + time.Second)
	verify(b, late).Refused(401, "unauthorized")
}

func TestAddressesIgnoreCaseAndOuterSpaces(t *testing.T) {
	b := start(t)
	code := printedCode(t, b, func() { requestLink(b, "  Ada@Example.TEST\n").Is(202) })
	equal(t, "by request", b.Redeem(code).ID, b.Owner.ID)
	equal(t, "by the operator", b.SignIn(" ADA@example.test ", "").ID, b.Owner.ID)
	requestLink(b, "not an address").Refused(422, "invalid")
}

func TestAskingForALinkDoesNotRevealWhoIsKnown(t *testing.T) {
	b := start(t)
	printed := len(b.Console())
	stranger := requestLink(b, "stranger@example.test").Is(202)
	code := printedCode(t, b, func() {
		equal(t, "the two answers", text(requestLink(b, "ada@example.test").Is(202)), text(stranger))
	})
	equal(t, "links printed", strings.Count(b.Console()[printed:], "#code="), 1)
	equal(t, "whose link it is", b.Redeem(code).ID, b.Owner.ID)
}

func TestOpenSignupGivesAStrangerTheirOwnBoard(t *testing.T) {
	b := start(t, func(c *server.Config) { c.OpenSignup = true })
	grace := b.Redeem(printedCode(t, b, func() { requestLink(b, "grace@example.test").Is(202) }))
	me := grace.Whoami()
	assert(t, me.Board.ID != b.ID, "the stranger landed on the first board")
	equal(t, "role", me.Actor.Role, "owner")
	equalSet(t, "channels", names(grace.Channels().Channels), "general", "all-hands")

	again := b.Redeem(printedCode(t, b, func() { requestLink(b, "grace@example.test").Is(202) }))
	equal(t, "the board on a second sign-in", again.Whoami().Board.ID, me.Board.ID)
}

func TestABrowserSignsInWithACookieThatScriptsCannotRead(t *testing.T) {
	b := start(t)
	r := b.Bearer("").Do("POST /v1/auth/verify", M{"code": boardtest.Code(b.Link("ada@example.test", ""))}).OK()
	omits(t, "the answer", text(r), "abs_")
	cookie, err := http.ParseSetCookie(r.Header.Get("Set-Cookie"))
	assert(t, err == nil && cookie.HttpOnly, "want an HttpOnly cookie: %v", err)
	equal(t, "SameSite", cookie.SameSite, http.SameSiteLaxMode)
	omits(t, "the answer", text(r), cookie.Value)

	browser := b.Bearer("").With("Cookie", cookie.Name+"="+cookie.Value)
	stream := browser.With("Origin", b.URL()).Stream("board=" + b.ID)
	browser.Post("general", "with no origin")
	stream.Next(wire.EventMessageCreated)
	browser.With("Origin", b.URL()).Post("general", "from the window")
	browser.With("Authorization", "Bearer ab_wrong").Get("/v1/whoami").Refused(401, "unauthorized")
	browser.Do("POST /mcp", `{}`).Refused(401, "unauthorized")
	unchanged(t, b, func() {
		browser.With("Content-Type", "text/plain").Try("general", "from a form").Refused(400, "bad_request")
		browser.With("Origin", "https://elsewhere.example").Try("general", "from elsewhere").Refused(403, "forbidden")
	})
	signedOut := browser.Do("POST /v1/auth/logout", M{}).OK()
	contains(t, "the cookie on signing out", signedOut.Header.Get("Set-Cookie"), "Max-Age=0")
	browser.Get("/v1/whoami").Refused(401, "unauthorized")
}

func TestSigningOutEndsThatSessionAndItsStreamOnly(t *testing.T) {
	b := start(t)
	laptop := b.SignIn("ada@example.test", "")
	ending, staying := laptop.Stream(""), b.Owner.Stream("")
	laptop.Do("POST /v1/auth/logout", nil).OK()
	laptop.Get("/v1/whoami").Refused(401, "unauthorized")
	ending.Rest()
	seq := say(b.Owner, "general", "still here")
	equalList(t, "the other session's stream", created(staying.Through(seq)), seq)
}

func TestAnAddressChangesOnlyWhenItsLinkIsUsed(t *testing.T) {
	b := start(t)
	code := printedCode(t, b, func() { b.Owner.Do("PATCH /v1/me", M{"email": "lovelace@example.test"}).OK() })
	equal(t, "before the link", b.Owner.Whoami().Email, "ada@example.test")
	confirmed := as[wire.SignedIn](verify(b, code))
	equalList(t, "the session and the address", []string{confirmed.Session, confirmed.Email},
		"", "lovelace@example.test")
	equal(t, "after the link", b.Owner.Whoami().Email, "lovelace@example.test")
	equal(t, "who the new address is", b.SignIn("lovelace@example.test", "").ID, b.Owner.ID)
	b.Agent("scout").Do("PATCH /v1/me", M{"email": "scout@example.test"}).Refused(403, "person_required")
}

func TestAPersonsAnswerHasWaitingAndNoSince(t *testing.T) {
	b := start(t)
	b.Agent("scout").Post("general", "@ada a question")
	b.Owner.Post("all-hands", "/pause")
	equal(t, "the tail", b.Owner.Whoami().Tail, wire.Tail{Waiting: 1})
}

func TestALinkToAMistypedAddressOpensNothing(t *testing.T) {
	b := start(t)
	change := func(email string) string {
		return printedCode(t, b, func() { b.Owner.Do("PATCH /v1/me", M{"email": email}).OK() })
	}
	mistyped, right := change("lovelase@example.test"), change("lovelace@example.test")
	verify(b, mistyped).Refused(401, "unauthorized")
	equal(t, "the cookie", b.Bearer("").Do("POST /v1/auth/verify", M{"code": right}).OK().Header.Get("Set-Cookie"), "")
	equal(t, "the address", b.Owner.Whoami().Email, "lovelace@example.test")
}

func TestSigningInOverASessionEndsIt(t *testing.T) {
	b := start(t)
	signIn := func(browser *Caller) *Caller {
		r := browser.Do("POST /v1/auth/verify", M{"code": boardtest.Code(b.Link("ada@example.test", ""))}).OK()
		cookie, _, _ := strings.Cut(r.Header.Get("Set-Cookie"), ";")
		return browser.With("Cookie", cookie)
	}
	first := signIn(b.Bearer(""))
	first.Do("POST /v1/auth/verify", M{"code": "abc_nonsense"}).Refused(401, "unauthorized")
	stream := first.Stream("")
	signIn(first).Whoami()
	first.Get("/v1/whoami").Refused(401, "unauthorized")
	stream.Rest()
	b.Owner.Whoami()
}
