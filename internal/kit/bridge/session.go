package bridge

import (
	"context"
	"sync"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/adapter"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/hook"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/session"
	"aboard/internal/kit/setup"
)

// takeSlot goes by the name that the client gives, since several clients load each other's list of servers.
func (b *Bridge) takeSlot(ctx context.Context, introduction string) {
	name := b.Client
	if a := adapter.Introduced(introduction); a != nil && name != "" {
		name = connect.Speaker(a, b.Options.Dir)
	}
	var err error
	if b.slot, err = session.TakeSlot(b.parent, name, b.Options.Dir); err != nil {
		b.log(err)
	}
	if daemon := b.slot.Session().Daemon(); daemon != nil && b.setup(repo.Find(b.Options.Dir).Root).Wakes() {
		go b.awaitFirstTurn(ctx, daemon)
	}
}

func (b *Bridge) setup(dir string) setup.Setup {
	return setup.Setup{Client: adapter.Find(b.slot.Client), Dir: dir}
}

// awaitFirstTurn leaves a waiter for each chat that has had no turn, and so has run no hook.
func (b *Bridge) awaitFirstTurn(ctx context.Context, daemon *adapter.Daemon) {
	left := map[string]bool{}
	// The daemon lists a chat a moment after it has started that chat's bridge.
	for pause := 250 * time.Millisecond; pause < 10*time.Second && client.Sleep(ctx, pause); pause *= 2 {
		chats, _ := daemon.Chats(ctx, b.Options.Dir)
		for _, chat := range chats {
			if chat.Started || left[chat.ID] {
				continue
			}
			left[chat.ID] = true
			seen := session.Observation{Client: b.slot.Client, Dir: b.Options.Dir, Chat: chat.ID}
			if err := hook.Detach(session.Enter(b.parent, seen), adapter.Wake); err != nil {
				b.log(err)
			}
		}
	}
}

// hooksWarning is for a client that finds its server from a subfolder, and not its hooks.
func (b *Bridge) hooksWarning() string {
	here, root := b.setup(b.Options.Dir), b.setup(repo.Find(b.Options.Dir).Root)
	if here.Client == nil || !here.Client.StartDirOnly || here.HasHooks() || !root.HasHooks() {
		return ""
	}
	return "Tell your user that aboard's hooks and approvals are off in this session, because it began in a subfolder. " +
		"`aboard setup " + here.Client.Name + "` in this folder mends that."
}

// open looks for the credential on every call, so that mending it needs no restart.
func (b *Bridge) open(s session.Session) (*connect.Connection, error) {
	o := b.Options
	o.Session, o.OwnOnly = s, b.Client != ""
	return connect.Open(o)
}

func (b *Bridge) closeHands(ctx context.Context) {
	if b.slot == nil {
		return
	}
	ended, goingOn := b.slot.Leave()
	for _, s := range goingOn {
		// Hooks know nothing of a hand or an agent that the bridge's own flags name.
		if b.Options.Hand+b.Options.As != "" || hook.Detach(s, adapter.SessionEnd) != nil {
			ended = append(ended, s)
		}
	}
	var closing sync.WaitGroup
	for _, s := range ended {
		closing.Go(func() {
			if conn, err := b.open(s); err == nil {
				_ = conn.Leave(ctx)
			}
		})
	}
	closing.Wait()
}
