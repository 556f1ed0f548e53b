// Package connect picks the board, the credential and the hand that a command uses.
//
// [Open] resolves them from flags, then the environment, then saved credentials, without touching the network. A saved
// token is sent only to the URL that it was saved for. [Joiner] joins a board and saves the new token.
// [Connection.Enroll] and [Connection.CloseDeadHands] see to the hands of sessions that are killed.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/adapter"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/session"
)

const (
	// DefaultURL is where `aboard serve` listens unless told otherwise.
	DefaultURL = "http://127.0.0.1:7420"
	// Me is the Options.As that picks the person who signed in with `aboard login`.
	Me = "me"
)

// ErrNotAboard means that no credential is saved or given.
var ErrNotAboard = errors.New("no agent is aboard here")

// Options are a command's connection flags. Empty fields fall back to the environment, then to saved credentials.
type Options struct {
	URL, Hand, Board string
	// As picks a saved agent by its client or its handle, or is Me.
	As string
	// Dir is the working directory.
	Dir     string
	Session session.Session
	// NoFallback keeps a session from using another client's agent when its own client has none.
	NoFallback bool
}

// Connection is a client, and where its credential came from.
type Connection struct {
	*client.Client
	// Saved is zero if the credential came from the environment.
	Saved   saved.Credential
	Session session.Session
}

// Env reads a setting from the environment, without the spaces that pasting adds.
func Env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// env is like Env, but ignores values that the session's daemon inherited from the terminal that started it. An
// inherited hand is always ignored. Other inherited values are ignored if the session has its own saved agent.
func (o Options) env(name string) string {
	dir := cmp.Or(o.Session.Dir, o.Dir)
	if o.Session.Inherited(name) && (name == "ABOARD_HAND" || hasAgent(o.Session.Client, dir)) {
		return ""
	}
	return Env(name)
}

func hasAgent(client, dir string) bool {
	_, found, _ := saved.Credential{Client: client, Repository: saved.AgentCheckout(dir).Main}.Load()
	return found
}

// EffectiveClient returns the client whose saved agent a should use in dir: a itself, or a.SharesFilesWith if
// only that client has an agent.
func EffectiveClient(a *adapter.Adapter, dir string) string {
	if a.SharesFilesWith != "" && !hasAgent(a.Name, dir) && hasAgent(a.SharesFilesWith, dir) {
		return a.SharesFilesWith
	}
	return a.Name
}

// Open finds the credential and the hand. It makes no request.
func Open(o Options) (*Connection, error) {
	given, err := CleanURL(cmp.Or(o.URL, o.env("ABOARD_URL")))
	if err != nil {
		return nil, err
	}
	o.As = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(o.As), "@"))
	conn := &Connection{Session: o.Session}
	if token := o.env("ABOARD_TOKEN"); token != "" && o.As == "" {
		if given == "" {
			near, _ := chooseCredential(o)
			given = cmp.Or(near.URL, DefaultURL)
		}
		conn.Client = client.New(given, token)
	} else {
		o.As = cmp.Or(o.As, strings.ToLower(o.env("ABOARD_AS")))
		conn.Saved, err = chooseCredential(o)
		if err != nil {
			return nil, err
		}
		if given != "" && given != conn.Saved.URL {
			return nil, fmt.Errorf("the saved credential of @%s is for %s, and is not sent to %s; "+
				"set ABOARD_TOKEN too, or join that board", conn.Saved.Handle, conn.Saved.URL, given)
		}
		conn.Client = client.New(conn.Saved.URL, conn.Saved.Token)
	}
	conn.Hand = cmp.Or(strings.TrimSpace(o.Hand), o.env("ABOARD_HAND"), o.Session.Hand)
	// The default hand is shared by callers that may be anywhere.
	if conn.Hand != "" {
		conn.Where = Locate(cmp.Or(o.Session.ChatDir, o.Session.Dir, o.Dir))
	}
	conn.Board = cmp.Or(o.Board, Env("ABOARD_BOARD"))
	conn.SinceOff = conn.SharesParentHand()
	return conn, nil
}

// SharesParentHand reports whether a subagent is using its parent session's hand. Such a connection does not advance
// the since cursor, so that the parent still gets the news.
func (c *Connection) SharesParentHand() bool { return c.Session.Subagent && c.Hand == c.Session.Hand }

// ReleaseHand closes the hand with a single attempt. It is for an exiting process, so it works even if ctx is done.
func (c *Connection) ReleaseHand(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	once := *c.Client
	once.RetryFor = 0
	_, err := once.CloseHand(ctx)
	if err == nil {
		_ = os.Remove(rosterFile(c.Client))
	}
	return err
}

// chooseCredential picks a saved credential. It prefers an agent to the person, so that an agent's command
// is never attributed to its user.
func chooseCredential(o Options) (saved.Credential, error) {
	if o.As == Me {
		return personCredential(
			errors.New("you are not signed in; run `aboard login LINK` with a link from `aboard admin link`"))
	}
	agents, err := saved.Agents(saved.AgentCheckout(cmp.Or(o.Session.Dir, o.Dir)))
	if err == nil && len(agents) == 0 && o.Session.Dir != "" {
		agents, err = saved.Agents(saved.AgentCheckout(o.Dir))
	}
	if err != nil {
		return saved.Credential{}, err
	}
	for _, name := range []string{cmp.Or(o.As, o.Session.Client), cmp.Or(o.As, saved.ShellClient)} {
		at := slices.IndexFunc(agents, func(c saved.Credential) bool { return c.Client == name || c.Handle == name })
		if at >= 0 {
			return agents[at], nil
		}
	}
	missing := fmt.Errorf("%w; run `aboard setup CLIENT --url URL` or `aboard join HANDLE`, "+
		"or set ABOARD_URL and ABOARD_TOKEN. "+
		"A person runs `aboard login`, and adds `--as me` inside an agent's session", ErrNotAboard)
	switch {
	case slices.Contains(adapter.Names(), o.As):
		return saved.Credential{}, fmt.Errorf("%w as %q; run `aboard setup %[2]s` here", ErrNotAboard, o.As)
	case o.As != "":
		return saved.Credential{}, fmt.Errorf("%w as %q%s", ErrNotAboard, o.As, choiceHint(agents))
	case o.NoFallback:
		return saved.Credential{}, missing
	case len(agents) == 1:
		return agents[0], nil
	case len(agents) > 1:
		return saved.Credential{}, fmt.Errorf("several agents are aboard here%s%s", choiceHint(agents), personHint(o))
	case o.Session.Hand != "":
		return saved.Credential{}, missing
	}
	return personCredential(missing)
}

func personCredential(missing error) (saved.Credential, error) {
	credential, found, err := saved.Person()
	if err == nil && !found {
		err = missing
	}
	return credential, err
}

func choiceHint(agents []saved.Credential) string {
	if len(agents) == 0 {
		return "; run `aboard setup CLIENT --url URL` in the repository"
	}
	names := make([]string, len(agents))
	for i, agent := range agents {
		names[i] = "--as " + agent.Handle
	}
	return "; pick one with " + strings.Join(names, " or ")
}

// personHint offers the saved sign-in, but never to an agent's session.
func personHint(o Options) string {
	person, found, _ := saved.Person()
	if !found || o.Session.Client != "" || o.Session.Hand != "" {
		return ""
	}
	return ", or speak as @" + person.Handle + " with --as me"
}

// CleanURL normalizes a pasted address to the board's base URL. Empty stays empty.
func CleanURL(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return "", nil
	}
	noScheme := !strings.Contains(typed, "://")
	if noScheme {
		typed = "https://" + typed
	}
	u, err := url.Parse(typed)
	if err != nil || u.Hostname() == "" || u.User != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return "", errors.New("the board's URL must look like https://board.example or " + DefaultURL)
	}
	u.Host = strings.ToLower(u.Host)
	if noScheme && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname()) {
		u.Scheme = "http"
	}
	segments := strings.Split(strings.TrimRight(u.EscapedPath(), "/"), "/")
	if at := slices.IndexFunc(segments, func(s string) bool { return slices.Contains(boardPaths, s) }); at >= 0 {
		segments = segments[:at]
	}
	return u.Scheme + "://" + u.Host + strings.Join(segments, "/"), nil
}

// boardPaths are the first segments of a board's own routes and of the window's pages.
var boardPaths = strings.Fields(`mcp v1 openapi.json signin
	admin agents c channels connect crew flags m memory needs pair search settings work`)
