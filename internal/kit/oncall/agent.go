package oncall

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"aboard/internal/client"
	"aboard/internal/kit/adapter"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/session"
	"aboard/internal/kit/setup"
	"aboard/internal/wire"
)

// Agent is who is on call, and how its client is started.
type Agent struct {
	conn *connect.Connection
	// dir is the folder of the checkout where the client starts.
	dir      string
	checkout repo.Repo
	program  string
	mode     adapter.OnCall
	// extra are the user's arguments for the client.
	extra []string
	// needsBridge is set if the client has to be handed the board's tools, and does not find them in its files.
	needsBridge bool
	// env are further variables for the client, which the user's own override.
	env []string
}

// Clients lists the clients that can be on call by name.
func Clients() []string {
	return slices.DeleteFunc(adapter.Names(), func(name string) bool { return adapter.Find(name).OnCall == nil })
}

// ClientAgent returns the agent that setup has saved for a client, once it is sure that the client could work.
func ClientAgent(ctx context.Context, o connect.Options, a *adapter.Adapter, extra []string) (*Agent, error) {
	o.As = a.Name
	agent, err := newAgent(o, a.Name, extra)
	if err != nil {
		return nil, err
	}
	agent.mode = *a.OnCall
	if !(setup.Setup{Client: a, Dir: agent.dir}).HasHooks() {
		agent.dir = agent.checkout.Root
	}
	if _, bridge := (setup.Setup{Client: a, Dir: agent.dir}).Installed(); bridge == "" {
		return nil, fmt.Errorf("%s is not set up in %s; run `aboard setup %s` there", a.Title, agent.dir, a.Name)
	} else if _, err := exec.LookPath(bridge); err != nil {
		return nil, fmt.Errorf("%s is set up to start %s, which cannot be run; run `aboard setup %s` again",
			a.Title, bridge, a.Name)
	}
	if a.CheckTrust == nil {
		return agent, nil
	}
	folder := agent.checkout
	folder.Root = agent.dir
	if trust := a.CheckTrust(ctx, folder); trust.Missing != "" {
		return nil, fmt.Errorf("%s does not trust %s; start it once in %s, and %s",
			a.Title, trust.Missing, agent.dir, a.FirstRunStep)
	}
	return agent, nil
}

// ACPAgent returns the agent that a command here would speak as, with a command that speaks the Agent Client Protocol.
func ACPAgent(o connect.Options, command []string) (*Agent, error) {
	agent, err := newAgent(o, command[0], command[1:])
	if err != nil {
		return nil, err
	}
	agent.mode.Args = func(adapter.Job) []string { return nil }
	agent.needsBridge = true
	for _, a := range adapter.All() {
		agent.env = append(agent.env, a.ACPEnv...)
	}
	return agent, nil
}

func newAgent(o connect.Options, name string, extra []string) (*Agent, error) {
	conn, err := connect.Open(o)
	if err != nil {
		return nil, err
	}
	program, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not on PATH, or cannot be run", name)
	}
	if program, err = filepath.Abs(program); err != nil {
		return nil, err
	}
	return &Agent{
		conn: conn, dir: repo.RealPath(o.Dir), checkout: saved.AgentCheckout(o.Dir), program: program, extra: extra,
	}, nil
}

// hand returns a client for one of the agent's hands, whose answers no model reads.
func (a *Agent) hand(key string) *client.Client {
	c := *a.conn.Client
	c.Hand, c.Where, c.SinceOff = key, wire.Where{}, true
	return &c
}

func (a *Agent) speaksACP() bool { return a.mode.Drive == nil }

// identity returns the variables that make a bridge, a hook or a shell command speak as one of the agent's hands.
func (a *Agent) identity(hand string) []string {
	if a.conn.Saved.Token == "" {
		return []string{"ABOARD_HAND=" + hand, "ABOARD_URL=" + a.conn.URL, "ABOARD_TOKEN=" + a.conn.Credential}
	}
	return []string{"ABOARD_HAND=" + hand, "ABOARD_AS=" + a.conn.Saved.Client}
}

// environment returns a session's: the runner's own, less whatever would let it speak as somebody else.
func (a *Agent) environment(hand string) []string {
	withheld := []string{"ABOARD_URL", "ABOARD_TOKEN", "ABOARD_AS", "ABOARD_KEY", "ABOARD_SINCE"}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(withheld, name)
	})
	// Under ACP the runner relays the prompts, and a hook would ask a second time.
	approvals := "ABOARD_APPROVALS=" + choose(a.speaksACP(), "0", "1")
	return slices.Concat(a.env, env, a.identity(hand), []string{approvals, session.HeadlessEnvVar + "=1"})
}
