//go:build unix

package proofs

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/server"
	"aboard/internal/wire"
)

// canaryText is stored on the board, and must never appear in a response to an outsider.
const canaryText = "tarpaulin"

type object = boardtest.M

// accessBoard is a board with every kind of caller, and a way to make each thing that a route can name.
type accessBoard struct {
	*boardtest.Board
	credentials []string
	factories   map[string]func() string
}

func newAccessBoard(t *testing.T) *accessBoard {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	b := boardtest.Start(t, func(c *server.Config) { c.WebhookAllow, c.Log = strs("127.0.0.1"), nil })
	agent := b.Agent("scout")
	bystander := b.Agent("bystander")
	member := b.Invite("bo", "member")
	foreign := b.Another("cy")

	count := 0
	name := func() string { count++; return fmt.Sprint("fresh", count) }
	fixed := func(value string) func() string { return func() string { return value } }
	channel := func() string { return agent.Post(name(), canaryText).Message.ChannelID }
	remember := func(r wire.Remember) string {
		return boardtest.As[wire.Remembered](agent.Do("POST /v1/memory", r)).Memory.ID
	}
	task := func(channel string) string {
		return agent.Post(channel, object{"body": canaryText, "task": true}).Message.ID
	}
	upload := func() string {
		return boardtest.As[wire.OneFile](agent.Do("POST /v1/files?name=a.txt", canaryText)).File.ID
	}
	file := func(channel string) string {
		return agent.Post(channel, object{"files": strs(upload())}).Message.Files[0].ID
	}
	webhook := func() string {
		return boardtest.As[wire.Subscribed](b.Owner.Do("POST /v1/webhooks", object{
			"url": receiver.URL, "events": strs("loop.detected"),
		})).Webhook.ID
	}
	inbound := func() wire.OpenedHook {
		return boardtest.As[wire.OpenedHook](b.Owner.Do("POST /v1/inbound-hooks", object{"name": name()}))
	}
	deck, hook, admin := channel(), webhook(), b.Invite("di", "admin")
	delivery := boardtest.As[wire.OneDelivery](b.Owner.Do("POST /v1/webhooks/"+hook+"/test", nil)).Delivery
	adminsAgent := boardtest.As[wire.Boarded](admin.Do("POST /v1/agents", object{"handle": name()})).Actor
	// The placeholders that start with "its" are about the pairing or the agent that was made last.
	var pairing wire.PairingStarted
	pair := func() string {
		pairing = boardtest.As[wire.PairingStarted](b.Bearer("").Do("POST /v1/pairings", object{"handle": name()}))
		return pairing.ID
	}
	approved := func() wire.PairingStarted {
		id := pair()
		member.Do("POST /v1/pairings/"+id+"/approve", object{"code": pairing.Code}).OK()
		return pairing
	}
	var boarded wire.Boarded
	membersAgent := func() wire.Actor {
		boarded = boardtest.As[wire.Boarded](member.Do("POST /v1/agents", object{"handle": name()}))
		return boarded.Actor
	}
	return &accessBoard{
		Board: b,
		credentials: []string{
			"", b.Key,
			agent.Scoped("read").Token, agent.Scoped("post").Token,
			agent.Scoped("dm").Token, agent.Scoped("admin").Token,
			agent.Token, b.Agent("other").Token, member.Token, admin.Token,
			foreign.Agent("scout").Token, foreign.Owner.Token,
		},
		factories: map[string]func() string{
			"name":               name,
			"new channel":        channel,
			"new webhook":        webhook,
			"board":              fixed(b.ID),
			"channel":            fixed(deck),
			"bystander":          fixed(bystander.ID),
			"receiver":           fixed(receiver.URL),
			"webhook":            fixed(hook),
			"crew thread":        fixed(agent.DM("bystander", canaryText).Message.ChannelID),
			"private thread":     fixed(agent.DM("bo", canaryText).Message.ChannelID),
			"shelved":            fixed(remember(wire.Remember{Text: canaryText, Shelf: true})),
			"file":               fixed(file(deck)),
			"crew file":          fixed(file("@bystander")),
			"private file":       fixed(file("@bo")),
			"unposted file":      fixed(upload()),
			"hook secret":        fixed(path.Base(inbound().URL)),
			"delivery":           fixed(delivery.ID),
			"inbound hook":       func() string { return inbound().Hook.ID },
			"code":               func() string { return boardtest.Code(b.Link("", "")) },
			"message":            func() string { return agent.Post(deck, canaryText).Message.ID },
			"said":               func() string { return *agent.Post(deck, "said "+name()+" once").Message.Body },
			"page":               func() string { return remember(wire.Remember{Title: name(), Text: canaryText}) },
			"new agent":          func() string { return b.Join(name()).ID },
			"hand":               func() string { return bystander.Hand(name()).Name() },
			"agent of the admin": fixed(adminsAgent.ID),
			"fact":               func() string { return remember(wire.Remember{Text: name() + " " + canaryText}) },
			"page of a person": func() string {
				page := wire.Remember{Title: name(), Text: canaryText}
				return boardtest.As[wire.Remembered](b.Owner.Do("POST /v1/memory", page)).Memory.ID
			},

			"pairing":              pair,
			"its code":             func() string { return pairing.Code },
			"approved pairing":     func() string { return approved().ID },
			"approved secret":      func() string { return approved().Secret },
			"agent of the member":  func() string { return membersAgent().ID },
			"handle of the member": func() string { return membersAgent().Handle },
			"its hand":             func() string { return b.Bearer(boarded.Token).Hand(name()).Name() },
			"token of the member": func() string {
				return boardtest.As[wire.Issued](member.Do("POST /v1/agents/"+membersAgent().ID+"/tokens", nil)).ID
			},
			"offered agent": func() string {
				id := b.Join(name()).ID
				b.Owner.Do("PUT /v1/agents/"+id+"/handover", object{"to": "bo"}).OK()
				return id
			},
			"flag": func() string {
				return agent.Post(deck, object{"body": canaryText, "metadata": object{"blocked": true}}).Message.ID
			},
			"task": func() string { return task(deck) },
			"private task": func() string {
				return member.Post("@scout", object{"body": canaryText, "task": true}).Message.ID
			},
			"taken task": func() string {
				id := task(deck)
				agent.Do("POST /v1/tasks/take", object{"seq": id}).OK()
				return id
			},
			"run": func() string {
				b.Owner.Post(name(), "@scout hello")
				return fmt.Sprint(boardtest.As[wire.NextRunAnswer](agent.Do("POST /v1/runs", nil)).Run.Seq)
			},
			"approval": func() string {
				return fmt.Sprint(boardtest.As[wire.Approval](agent.Do("POST /v1/approvals", object{"text": "ls"})).Seq)
			},
			"token": func() string {
				return boardtest.As[wire.Issued](b.Owner.Do("POST /v1/agents/bystander/tokens", nil)).ID
			},
			"person": func() string {
				return boardtest.As[wire.OneActor](b.Owner.Do("POST /v1/invites", object{
					"email": name() + "@example.test",
				})).Actor.ID
			},
			"archived": func() string {
				archived := b.Owner.Do("POST /v1/channels/"+channel()+"/archive", nil)
				return boardtest.As[wire.OneChannel](archived).Channel.ID
			},
		},
	}
}

var (
	placeholder = regexp.MustCompile(`<[a-z ]+>`)
	parameter   = regexp.MustCompile(`\{[^}]+\}`)
	apiPath     = regexp.MustCompile(`^/(v1/|api/|mcp)`)
)

func (b *accessBoard) request(t *testing.T, row accessRow) *http.Request {
	method, target, _ := strings.Cut(row.route, " ")
	body, args := row.body, row.args
	if method == "tool" {
		body = fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`,
			target, body)
		method, target = http.MethodPost, "/mcp"
	}
	target = parameter.ReplaceAllStringFunc(target, func(string) (arg string) {
		arg, args = args[0], args[1:]
		return arg
	})
	fill := func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(name string) string {
			return b.factories[strings.Trim(name, "<>")]()
		})
	}
	r := must(http.NewRequestWithContext(t.Context(), method, b.URL()+fill(target), strings.NewReader(fill(body))))(t)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	return r
}

// doRequest sends a request with a credential, and reduces the response to "ok" or a status code.
func doRequest(t *testing.T, r *http.Request, credential string) (outcome, body string) {
	r = r.Clone(r.Context())
	r.Body = must(r.GetBody())(t)
	if credential != "" && apiPath.MatchString(r.URL.Path) {
		r.Header.Set("Authorization", "Bearer "+credential)
	} else if credential != "" {
		r.AddCookie(&http.Cookie{Name: "aboard_session", Value: credential})
	}
	res, err := http.DefaultTransport.RoundTrip(r)
	check(t, err)
	defer res.Body.Close()
	if res.Header.Get("Content-Type") != "text/event-stream" {
		body = string(must(io.ReadAll(res.Body))(t))
	}
	status := struct{ Status int }{res.StatusCode}
	var tool struct {
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	if r.URL.Path == "/mcp" && res.StatusCode == http.StatusOK {
		if check(t, json.Unmarshal([]byte(body), &tool)); len(tool.Result.Content) == 0 {
			t.Fatalf("the tool gave no result: %s", body)
		}
		if tool.Result.IsError {
			check(t, json.Unmarshal([]byte(tool.Result.Content[0].Text), &status))
		}
	}
	switch {
	case strings.HasPrefix(res.Header.Get("Location"), "/signin"):
		return "401", body
	case status.Status < http.StatusBadRequest:
		return "ok", body
	}
	return strconv.Itoa(status.Status), body
}

func TestEveryRouteAndToolEnforcesAccessForEachKindOfCaller(t *testing.T) {
	t.Parallel()
	b := newAccessBoard(t)
	for _, row := range accessTable {
		var r *http.Request
		var body string
		got := "ok"
		for i, want := range strings.Fields(row.expected) {
			if got == "ok" { // The last call may have used up what it named.
				r = b.request(t, row)
			}
			commits := b.Commits()
			got, body = doRequest(t, r, b.credentials[i])
			what := fmt.Sprintf("%s %v by %s", row.route, row.args, callerKinds[i])
			if got != want {
				t.Errorf("%s: got %s, want %s: %.200s", what, got, want, body)
			}
			if got != "ok" && b.Commits() != commits {
				t.Errorf("%s was refused, and yet wrote something", what)
			}
			outsider := got != "ok" || strings.HasPrefix(callerKinds[i], "foreign") && row.expected != everybody
			if outsider && (strings.Contains(body, canaryText) || got == "ok" && strings.Contains(body, b.ID)) {
				t.Errorf("%s shows what is not theirs: %.300s", what, body)
			}
		}
	}
}

func TestEveryRouteAndToolHasARowInTheAccessTable(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	offered := map[string]bool{}
	for route, methods := range boardtest.As[struct{ Paths map[string]object }](b.Owner.Get("/openapi.json")).Paths {
		for method := range methods {
			offered[strings.ToUpper(method)+" "+route] = true
		}
	}
	list := b.Owner.With("Accept", "application/json, text/event-stream").
		Do("POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).OK()
	var tools struct {
		Result struct{ Tools []struct{ Name string } }
	}
	check(t, json.Unmarshal(regexp.MustCompile(`\{.*\}`).Find(list.Body), &tools))
	for _, tool := range tools.Result.Tools {
		offered["tool "+tool.Name] = true
	}
	for _, route := range undescribedRoutes(t) {
		offered[route] = true
	}

	listed := map[string]bool{}
	for _, row := range accessTable {
		route, _, _ := strings.Cut(row.route, "?")
		if listed[route] = true; !offered[route] || len(strings.Fields(row.expected)) != len(callerKinds) {
			t.Errorf("the row for %s matches no route, or lacks a caller", route)
		}
	}
	for _, route := range slices.Sorted(maps.Keys(offered)) {
		if !listed[route] {
			t.Errorf("%s needs a row in accessTable", route)
		}
	}
}

// undescribedRoutes reads from the doors' source the routes that OpenAPI leaves out, since a router
// cannot list its own.
func undescribedRoutes(t *testing.T) (routes []string) {
	var source strings.Builder
	for _, file := range must(filepath.Glob("../../internal/door/*/*.go"))(t) {
		if !strings.HasSuffix(file, "_test.go") {
			source.Write(must(os.ReadFile(file))(t))
		}
	}
	find := func(pattern, in string) [][]string { return regexp.MustCompile(pattern).FindAllStringSubmatch(in, -1) }
	for _, m := range find(`Handle(?:Func)?\("([A-Z]+ /[^"]*)"`, source.String()) {
		routes = append(routes, m[1])
	}
	for _, m := range find(`\bpath: +"(/[^"]*)"`, source.String()) {
		routes = append(routes, "GET "+m[1])
	}
	for _, m := range find(`\.route\(mux, prefix(?:\+"([^"]*)")?,(.*)`, source.String()) {
		for _, method := range find(`http\.Method(\w+)`, m[2]) {
			verb := strings.ToUpper(method[1])
			routes = append(routes, verb+" /api/v1/boards"+m[1], verb+" /api/v1/agent/boards"+m[1])
		}
	}
	return routes
}
