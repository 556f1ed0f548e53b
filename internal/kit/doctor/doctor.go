// Package doctor implements `aboard doctor`. [Run] checks the URL, the token, the hand, the client's config and the
// commit guard, and returns one [Finding] per check, with a fix for each failure where one is known. It changes no
// configuration and moves no cursor.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/adapter"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/render"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/setup"
	"aboard/internal/wire"
)

// Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	// Fix is the remedy or, if the check is OK, a step that the user still has to take.
	Fix string `json:"mend,omitempty"`
}

func pass(check, format string, args ...any) Finding {
	return Finding{Check: check, OK: true, Detail: fmt.Sprintf(format, args...)}
}

func fail(check, detail, fix string) Finding {
	return Finding{Check: check, Detail: detail, Fix: fix}
}

// Run checks the agent that a command here would use or, if that is ambiguous, every saved agent.
// Then it checks the commit guard.
func Run(ctx context.Context, o connect.Options) []Finding {
	agents, _ := saved.Agents(saved.AgentCheckout(o.Dir))
	if len(agents) < 2 || o.As != "" || o.Session.Client != "" || connect.Env("ABOARD_TOKEN") != "" {
		return append(checkAgent(ctx, o), checkGuard(ctx, o.Dir)...)
	}
	var findings []Finding
	for _, agent := range agents {
		o.As = agent.Client
		findings = append(findings, checkAgent(ctx, o)...)
	}
	return append(findings, checkGuard(ctx, o.Dir)...)
}

func checkAgent(ctx context.Context, o connect.Options) []Finding {
	conn, err := connect.Open(o)
	if err != nil {
		return []Finding{fail("token", err.Error(), "")}
	}
	findings := checkBoard(ctx, conn)
	if a := adapter.Find(conn.Saved.Client); a != nil {
		findings = append(findings, checkClient(ctx, setup.Setup{Client: a, NoApprove: conn.Saved.NoApprove}, o.Dir)...)
	}
	return findings
}

func checkBoard(ctx context.Context, conn *connect.Connection) []Finding {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn.SinceOff = true
	conn.RetryFor = 0
	address := checkURL(ctx, conn)
	if !address.OK {
		return []Finding{address}
	}
	token := checkToken(ctx, conn)
	if !token.OK {
		return []Finding{address, token}
	}
	return []Finding{address, token, checkHand(ctx, conn)}
}

func checkURL(ctx context.Context, conn *connect.Connection) Finding {
	request := client.Request{Method: http.MethodGet, Path: "/readyz"}
	ready, err := client.Do[wire.OK](ctx, &client.Client{URL: conn.URL}, request)
	if err == nil && !ready.OK {
		err = errors.New(conn.URL + " does not answer like a board")
	}
	if err == nil {
		return pass("url", "%s answers", conn.URL)
	}
	if errors.Is(err, os.ErrPermission) {
		return fail("url", err.Error(),
			"This shell may not use the network. Run the doctor outside the agent's sandbox.")
	}
	move := "set ABOARD_URL"
	if adapter.Find(conn.Saved.Client) != nil {
		move = "run `aboard setup " + conn.Saved.Client + " --url URL`"
	}
	return fail("url", err.Error(), "Start the server with `aboard serve`. If it has moved, "+move+".")
}

func checkToken(ctx context.Context, conn *connect.Connection) Finding {
	source := conn.Saved.Path()
	renew := "Run `aboard setup " + conn.Saved.Client + " --rejoin`."
	switch {
	case conn.Saved.Token == "":
		source = "ABOARD_TOKEN"
		renew = "Unset ABOARD_TOKEN, or get another from `aboard admin token issue HANDLE`."
	case conn.Saved.Client == "":
		renew = "Run `aboard login` again."
	case strings.HasPrefix(conn.Saved.Client, saved.ShellClient):
		renew = "Run `aboard join " + conn.Saved.Handle + " --rejoin`."
	}
	who, err := connect.Probe(ctx, conn.URL, conn.Credential)
	if fault.Is(err, fault.Unauthorized) {
		return fail("token", "The board refuses the one in "+source+": it was revoked, or is another board's.", renew)
	}
	if err != nil {
		return fail("token", err.Error(), "")
	}
	if info, err := os.Stat(source); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return fail("token", "Other users can read "+source+".", "Run `chmod 600` on it.")
	}
	return pass("token", "@%s, which may %s; from %s", who.Actor.Handle, strings.Join(who.Scopes, ", "), source)
}

func checkHand(ctx context.Context, conn *connect.Connection) Finding {
	if err := saved.Write(saved.StateFile("doctor", "probe"), true); err != nil {
		return fail("hand", "State cannot be kept, so hooks stay silent: "+err.Error(),
			"Make that directory writable, or set XDG_STATE_HOME.")
	}
	if conn.Hand == "" {
		return pass("hand", "this shell is in no agent's session, so it has the default hand")
	}
	who, err := conn.Whoami(ctx, false)
	if err != nil {
		return fail("hand", err.Error(), "Unset ABOARD_HAND, or make it 1 to 128 visible ASCII characters.")
	}
	origin := "named by --hand or ABOARD_HAND"
	if conn.Hand == conn.Session.Hand {
		origin = render.Join("that of this", conn.Session.Client, "session")
	}
	return pass("hand", "%s, %s; %s waiting", who.Hand.Name, origin, render.Count(who.Waiting, "word"))
}
