package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/server"
	"aboard/internal/wire"
)

// wrongCode has vowels, which no code has.
const wrongCode = "AAAA-AAAA"

func tryPairing(b *Board, body M) *Response { return b.Bearer("").Do("POST /v1/pairings", body) }

func startPairing(b *Board, body M) wire.PairingStarted {
	return as[wire.PairingStarted](tryPairing(b, body).Is(201))
}

func approve(c *Caller, p wire.PairingStarted, code string) *Response {
	return c.Do("POST /v1/pairings/"+p.ID+"/approve", M{"code": code})
}

func collectToken(b *Board, secret string) *Response {
	return b.Bearer("").Do("POST /v1/pairings/collect", M{"secret": secret})
}

func shownPairing(c *Caller, p wire.PairingStarted) wire.Pairing {
	return as[wire.OnePairing](c.Get("/v1/pairings/%s", p.ID)).Pairing
}

// pairAs has a person approve a join, and returns what the requester collects.
func pairAs(b *Board, person *Caller, body M) *wire.Joined {
	p := startPairing(b, body)
	approve(person, p, p.Code).OK()
	return as[wire.Collected](collectToken(b, p.Secret)).Joined
}

func TestAPairedAgentBelongsToWhoeverTypedTheCode(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	grace.Whoami()
	p := startPairing(b, M{"handle": "Claude-Shop", "host": "lab-3", "repository": "/src/shop"})
	assert(t, regexp.MustCompile(`^[B-Z]{4}-[B-Z]{4}$`).MatchString(p.Code), "the code is %q", p.Code)
	equal(t, "the link", p.Link, b.URL()+"/pair/"+p.ID)
	shown := shownPairing(grace, p)
	equalList(t, "shown", []string{shown.Host, shown.Repository, shown.Handle, shown.Address},
		"lab-3", "/src/shop", "claude-shop", "127.0.0.1")
	omits(t, "what a person is shown", text(shown), p.Code, p.Secret)

	unchanged(t, b, func() {
		for _, code := range []string{"", p.ID, wrongCode} {
			approve(grace, p, code).Refused(422, "invalid")
		}
		commits := b.Commits()
		equal(t, "before approval", strings.TrimSpace(string(collectToken(b, p.Secret).OK().Body)), "{}")
		equal(t, "commits of a poll", b.Commits(), commits)
		typed := strings.ToLower(strings.ReplaceAll(p.Code, "-", " "))
		omits(t, "the approval", text(approve(grace, p, typed).OK()), "ab_")
		for _, notTheSecret := range []string{"", p.ID, p.Code} {
			collectToken(b, notTheSecret).Refused(401, "unauthorized")
		}
		approve(b.Owner, p, p.Code).Refused(404, "not_found")
	})

	b.Restart()
	me := b.Bearer(as[wire.Collected](collectToken(b, p.Secret)).Joined.Token).Whoami()
	equalList(t, "the agent", []string{me.Actor.Handle, me.Actor.Project, me.Actor.Owner, me.Map.Owner},
		"claude-shop", "shop", "grace", "grace")
	contains(t, "the welcome", me.Since.Addressed[0].Body, "I am your human", "`@grace`")
	equal(t, "afterwards", shownPairing(grace, p).State, wire.PairingCollected)
	unchanged(t, b, func() {
		approve(grace, p, p.Code).OK()
		collectToken(b, p.Secret).Refused(401, "unauthorized")
		tryJoin(b, M{"handle": "claude-shop", "rejoin": true}).Refused(403, "forbidden")
	})
}

func TestAskingForAPairingTellsNothingOfABoard(t *testing.T) {
	b := start(t)
	b.Enter(wire.Join{Handle: "claude-shop", Origin: "first"})
	for _, body := range []M{{"handle": "ada"}, {"handle": "claude-shop", "origin": "second", "rejoin": true}} {
		omits(t, "the answer", text(tryPairing(b, body).Is(201)), b.ID, "shop", "'s board")
	}
}

func TestAPairingThatIsDeclinedWithdrawnOrLateBoardsNobody(t *testing.T) {
	b := start(t)
	ask := func() wire.PairingStarted { return startPairing(b, M{"handle": "scout"}) }
	declined, withdrawn, unanswered, uncollected := ask(), ask(), ask(), ask()
	unchanged(t, b, func() {
		b.Owner.Do("POST /v1/pairings/"+declined.ID+"/decline", nil).OK()
		approve(b.Owner, declined, declined.Code).Refused(409, "conflict")
		collectToken(b, declined.Secret).Refused(403, "forbidden")

		b.Bearer("").Do("POST /v1/pairings/cancel", M{"secret": withdrawn.Secret}).OK()
		approve(b.Owner, withdrawn, withdrawn.Code).Refused(404, "not_found")

		b.Advance(10*time.Minute - time.Second)
		approve(b.Owner, uncollected, uncollected.Code).OK()
		b.Advance(time.Second)
		approve(b.Owner, unanswered, unanswered.Code).Refused(404, "not_found")
		collectToken(b, uncollected.Secret).Refused(401, "unauthorized")
	})
}

func TestAnApprovalEndsWithItsPerson(t *testing.T) {
	b := start(t)
	p := startPairing(b, M{"handle": "scout"})
	approve(b.Invite("grace", "member"), p, p.Code).OK()
	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	collectToken(b, p.Secret).Refused(401, "unauthorized")
}

func TestFiveWrongCodesEndAPairing(t *testing.T) {
	b := start(t)
	p, stranger := startPairing(b, M{"handle": "scout"}), b.Another("eve").Owner
	for left := 4; left > 0; left-- {
		refusal := approve(stranger, p, wrongCode).Refused(422, "invalid")
		contains(t, "the refusal", refusal.Detail, fmt.Sprint("left: ", left))
		b.Restart()
	}
	approve(b.Owner, p, wrongCode).Refused(403, "forbidden")
	approve(b.Owner, p, p.Code).Refused(409, "conflict")
	collectToken(b, p.Secret).Refused(403, "forbidden")
}

func TestPairingsAndCodesAreRateLimited(t *testing.T) {
	b := start(t, func(c *server.Config) { c.RateLimit = 1000 })
	var last wire.PairingStarted
	for range 20 {
		last = startPairing(b, M{"handle": "scout"})
		approve(b.Owner, last, wrongCode).Refused(422, "invalid")
	}
	tryPairing(b, M{"handle": "scout"}).Refused(429, "rate_limited")
	approve(b.Owner, last, last.Code).Refused(429, "rate_limited")
	b.Advance(30 * time.Second)
	startPairing(b, M{"handle": "scout"})
	approve(b.Owner, last, last.Code).OK()
}

func TestAServerHoldsAThousandPairings(t *testing.T) {
	b := start(t)
	for range 20 {
		for _, r := range boardtest.Race(50, func(int) *Response { return tryPairing(b, M{"handle": "scout"}) }) {
			r.Is(201)
		}
	}
	tryPairing(b, M{"handle": "scout"}).Refused(429, "rate_limited")
	b.Advance(10 * time.Minute)
	startPairing(b, M{"handle": "scout"})
}

func TestWhatAPairingShowsIsOneShortLineThatPrints(t *testing.T) {
	b := start(t)
	for _, field := range []string{"host", "repository", "handle", "project"} {
		for _, bad := range []string{strings.Repeat("x", 201), "two\nlines", "back\u202ewards", "\x1b[2J"} {
			tryPairing(b, M{"handle": "scout", field: bad}).Refused(422, "invalid")
		}
	}
}

func TestNoSecretOfAPairingIsStoredOrLogged(t *testing.T) {
	b := start(t)
	p := startPairing(b, M{"handle": "scout"})
	approve(b.Owner, p, p.Code).OK()
	secrets := []string{
		p.ID, p.Secret, p.Code, strings.ReplaceAll(p.Code, "-", ""),
		as[wire.Collected](collectToken(b, p.Secret)).Joined.Token,
	}
	b.Owner.Try("general", "it is "+p.Secret).Refused(422, "looks_like_secret")
	b.Stop()
	omits(t, "the log", b.Log()+b.Console(), secrets...)
	files, _ := filepath.Glob(filepath.Join(b.Config().Data, "*"))
	assert(t, len(files) > 0 || b.Config().Database != "", "the data directory is empty")
	for _, file := range files {
		content, err := os.ReadFile(file)
		assert(t, err == nil, "read %s: %v", file, err)
		for i, secret := range secrets {
			assert(t, !strings.Contains(string(content), secret), "%s holds secret %d", file, i)
		}
	}
}

func TestOfRacingApprovalsAndCollectionsOneWins(t *testing.T) {
	b := start(t)
	nodes := []*Board{b, b}
	if b.Config().Database != "" {
		nodes[1] = b.Node(t)
	}
	people := []*Caller{b.Owner, b.Another("eve").Owner.Via(nodes[1])}
	winner := func(answers []*Response) (won int) {
		var all []int
		for i, r := range answers {
			if assert(t, r.Status < 500, "%s", r); r.Status == 200 {
				all = append(all, i)
			}
		}
		assert(t, len(all) == 1, "the winners are %v", all)
		return all[0]
	}
	for round := range 5 {
		p := startPairing(nodes[round%2], M{"handle": fmt.Sprint("scout-", round)})
		owner := people[winner(boardtest.Race(2, func(i int) *Response { return approve(people[i], p, p.Code) }))]
		answers := boardtest.Race(6, func(i int) *Response { return collectToken(nodes[i%2], p.Secret) })
		equal(t, "the owner", as[wire.Collected](answers[winner(answers)]).Joined.Actor.Owner, owner.Handle)
	}
}

func TestAPairingRekeysOnlyTheApproversOwnAgent(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	old := pairAs(b, grace, M{"handle": "scout"})
	p := startPairing(b, M{"handle": "scout", "rejoin": true})
	contains(t, "for an admin", shownPairing(b.Owner, p).Problem, "Only its own human, @grace")
	approve(b.Owner, p, p.Code).Refused(403, "forbidden")
	assert(t, shownPairing(grace, p).Rejoin, "its human is not told that it takes the agent over")
	approve(grace, p, p.Code).OK()
	b.Bearer(old.Token).Whoami()
	equal(t, "the agent", as[wire.Collected](collectToken(b, p.Secret)).Joined.Actor.ID, old.Actor.ID)
	b.Bearer(old.Token).Get("/v1/whoami").Refused(401, "unauthorized")
}

func TestAPersonIsShownTheHandleThatTheRulesOfProjectsGive(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	b.Enter(wire.Join{Handle: "claude-shop", Origin: "first"})
	for _, c := range []struct {
		adapt           M
		handle, project string
	}{
		{M{"client": "claude"}, "claude-shop-grace", "shop"},
		{M{"keepProject": true}, "claude-hotfix", "hotfix"},
	} {
		p := startPairing(b, M{"handle": "claude-hotfix", "origin": "first", "adapt": c.adapt})
		equal(t, "shown", shownPairing(grace, p).Handle, c.handle)
		approve(grace, p, p.Code).OK()
		a := as[wire.Collected](collectToken(b, p.Secret)).Joined.Actor
		equalList(t, "boarded", []string{a.Handle, a.Project}, c.handle, c.project)
	}
}
