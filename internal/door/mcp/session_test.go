package mcp_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

type M = boardtest.M

// session is a connection made by the official Go client.
type session struct {
	*sdk.ClientSession
	t    *testing.T
	meta sdk.Meta
}

type withHeaders map[string]string

func (h withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	// A kept connection would be found dead after a restart.
	r.Close = true
	return http.DefaultTransport.RoundTrip(r)
}

func connect(t *testing.T, b *boardtest.Board, agent *boardtest.Caller) session {
	t.Helper()
	return dial(t, b.URL()+"/mcp", agent, "")
}

func dial(t *testing.T, endpoint string, agent *boardtest.Caller, hand string) session {
	t.Helper()
	client := &http.Client{Transport: withHeaders{"Authorization": "Bearer " + agent.Token, wire.HeaderHand: hand}}
	s, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return session{ClientSession: s, t: t}
}

var (
	endsWithTail = regexp.MustCompile(`"waiting":\d+,"since":{.*}}$`)
	waste        = regexp.MustCompile(`:null|:\[\]|"(channelId|fromId)"|\.\d+Z"|\n`)
)

func (s session) call(tool string, args M) (text string, refused bool) {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args, Meta: s.meta})
	if err != nil {
		s.t.Fatalf("%s: %v", tool, err)
	}
	if len(result.Content) != 1 || result.StructuredContent != nil {
		s.t.Fatalf("%s gave more than one text: %+v", tool, result)
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

// text calls a tool that must succeed, with a result that is compact and ends with the tail.
func (s session) text(tool string, args M) string {
	s.t.Helper()
	text, refused := s.call(tool, args)
	if refused || !endsWithTail.MatchString(text) || waste.MatchString(text) {
		s.t.Fatalf("%s gave %s", tool, text)
	}
	return text
}

// use calls a tool and decodes the result strictly into its REST type, which checks that the field names match.
func use[Answer any](s session, tool string, args M) (answer Answer) {
	s.t.Helper()
	decoder := json.NewDecoder(strings.NewReader(s.text(tool, args)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&answer); err != nil {
		s.t.Fatalf("%s: %v", tool, err)
	}
	return answer
}

func (s session) refused(tool string, args M, code fault.Code) (problem fault.Problem) {
	s.t.Helper()
	text, refused := s.call(tool, args)
	if !refused || json.Unmarshal([]byte(text), &problem) != nil || problem.Code != code || problem.Detail == "" {
		s.t.Fatalf("%s %v gave %s, want %s", tool, args, text, code)
	}
	return problem
}

func (s session) hand() wire.HandName {
	s.t.Helper()
	return use[wire.Whoami](s, "whoami", nil).Hand
}

// raw returns a caller with the Accept header for sending JSON-RPC without the SDK.
func raw(agent *boardtest.Caller) *boardtest.Caller {
	return agent.With("Accept", "application/json, text/event-stream")
}

// payload is the JSON-RPC in an answer, whether it came plain or as an event.
func payload(answer *boardtest.Response) string {
	text := string(answer.OK().Body)
	if answer.Header.Get("Content-Type") == "text/event-stream" {
		_, text, _ = strings.Cut(text, "data:")
	}
	return strings.TrimSpace(text)
}

func toolCall(tool string, args M) M {
	return M{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": M{"name": tool, "arguments": args}}
}
