package connect

import (
	"context"
	"slices"
	"sync"

	"aboard/internal/client"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/saved"
)

// The roster has a file for each hand that a session has used and not closed. A session that is killed
// cannot close its hand, so the next one finds it there.
const rosterKind = "hands"

// openHand is a file of the roster. It holds no token.
type openHand struct {
	Hand string `json:"hand"`
	// Client and Repository name the saved agent. They are empty if the token came from the environment.
	Client     string `json:"client,omitempty"`
	Repository string `json:"repository,omitempty"`
	// Users has more than one client if the hand was named, or its chat was resumed.
	Users []user `json:"users"`
}

// user is a client's process.
type user struct {
	Process proc.Process `json:"process"`
	Machine proc.Machine `json:"machine"`
}

func (u user) died() bool { return u.Machine.Died(u.Process) }

func (h *openHand) dead() bool {
	return !slices.ContainsFunc(h.Users, func(u user) bool { return !u.died() })
}

func rosterFile(c *client.Client) string {
	return saved.StateFile(rosterKind, saved.Hash(c.URL, c.Credential, c.Hand))
}

// Enroll records that the session's client is using the hand. If that fails, the hand's status is left to expire.
func (c *Connection) Enroll() {
	p := c.Session.Process
	if p.PID == 0 || c.Hand == "" {
		return
	}
	me := user{proc.Process{PID: p.PID, Started: p.Started}, proc.ThisMachine()}
	_ = saved.Update(rosterFile(c.Client), func(h *openHand) {
		if !slices.Contains(h.Users, me) {
			users := append(slices.DeleteFunc(h.Users, user.died), me)
			*h = openHand{c.Hand, c.Saved.Client, c.Saved.Repository, users}
		}
	})
}

// CloseDeadHands closes the hands of this machine's sessions that have died, each as its own agent.
// One whose board does not answer is left for a later try. It reports false if that is this connection's board.
func (c *Connection) CloseDeadHands(ctx context.Context) bool {
	saved.Sweep(rosterKind, func(file string) bool {
		users := saved.LoadState[openHand](file).Users
		return slices.ContainsFunc(users, func(u user) bool { return u.Process.Alive() })
	})
	files := saved.StateFiles(rosterKind)
	left := make([]bool, len(files))
	var closing sync.WaitGroup
	for i, file := range files {
		if dead := c.deadHand(file); dead != nil {
			closing.Go(func() {
				_, err := dead.CloseHand(ctx)
				if client.IsTransient(err) {
					left[i] = dead.URL == c.URL
					return
				}
				saved.DeleteIf(file, (*openHand).dead)
			})
		}
	}
	closing.Wait()
	return !slices.Contains(left, true)
}

// deadHand returns a client for the hand in a file of the roster, if it is dead and its token is at hand.
func (c *Connection) deadHand(file string) *client.Client {
	h := saved.LoadState[openHand](file)
	if h.Hand == "" || !h.dead() {
		return nil
	}
	agent := saved.Credential{URL: c.URL, Token: c.Credential}
	if h.Client != "" {
		agent, _, _ = saved.Credential{Client: h.Client, Repository: h.Repository}.Load()
	}
	dead := &client.Client{URL: agent.URL, Credential: agent.Token, Hand: h.Hand}
	if rosterFile(dead) != file {
		return nil
	}
	return dead
}
