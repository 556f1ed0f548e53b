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

// acquireSlot registers the bridge in its client's session record. It prefers the name that the client sent over
// --client, since several clients load each other's MCP config.
func (b *Bridge) acquireSlot(ctx context.Context, mcpName string) {
	name := b.Client
	if a := adapter.FindByMCPName(mcpName); a != nil && name != "" {
		name = connect.EffectiveClient(a, b.Options.Dir)
	}
	var err error
	b.slot, err = session.AcquireSlot(b.parent, name, b.Options.Dir)
	if err != nil {
		b.log(err)
	}
	if daemon := b.slot.Session().Daemon(); daemon != nil && b.setup(repo.Find(b.Options.Dir).Root).Wakes() {
		go b.spawnInitialWaiters(ctx, daemon)
	}
}

func (b *Bridge) setup(dir string) setup.Setup {
	return setup.Setup{Client: adapter.Find(b.slot.Client), Dir: dir}
}

// spawnInitialWaiters starts a waiter for each chat that has had no turn, and so has run no hook that would start one.
func (b *Bridge) spawnInitialWaiters(ctx context.Context, daemon *adapter.Daemon) {
	spawned := map[string]bool{}
	// The daemon lists a chat a moment after it has started that chat's bridge.
	for pause := 250 * time.Millisecond; pause < 10*time.Second && client.Sleep(ctx, pause); pause *= 2 {
		chats, _ := daemon.Chats(ctx, b.Options.Dir)
		for _, chat := range chats {
			if chat.Started || spawned[chat.ID] {
				continue
			}
			spawned[chat.ID] = true
			obs := session.Observation{Client: b.slot.Client, Dir: b.Options.Dir, Chat: chat.ID}
			if err := hook.Spawn(session.Resolve(b.parent, obs), adapter.Wake); err != nil {
				b.log(err)
			}
		}
	}
}

// hooksWarning returns a warning if the client started in a subfolder, where it finds the MCP server but not the hooks.
func (b *Bridge) hooksWarning() string {
	here := b.setup(b.Options.Dir)
	root := b.setup(repo.Find(b.Options.Dir).Root)
	if here.Client == nil || !here.Client.StartDirOnly || here.HasHooks() || !root.HasHooks() {
		return ""
	}
	return "Tell your user that aboard's hooks and approvals are off in this session, " +
		"because it began in a subfolder. " +
		"`aboard setup " + here.Client.Name + "` in this folder mends that."
}

// open reloads the credential on every call, so that fixing it needs no restart.
func (b *Bridge) open(s session.Session) (*connect.Connection, error) {
	o := b.Options
	o.Session = s
	o.NoFallback = b.Client != ""
	return connect.Open(o)
}

// closeDeadHands runs before a hand's first call, whose answer has the map. At the handshake it would be too early:
// the client may be about to resume a dead session.
func (b *Bridge) closeDeadHands(ctx context.Context, conn *connect.Connection) {
	if _, done := b.deadClosed.Load(conn.Hand); done {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, hook.Timeout(time.Second))
	defer cancel()
	if conn.CloseDeadHands(ctx) {
		b.deadClosed.Store(conn.Hand, true)
	}
}

func (b *Bridge) closeHands(ctx context.Context) {
	if b.slot == nil {
		return
	}
	ended, ongoing := b.slot.Release()
	for _, s := range ongoing {
		// A detached hook would not see the bridge's --hand and --as flags, so close such a hand here.
		if b.Options.Hand+b.Options.As != "" || hook.Spawn(s, adapter.SessionEnd) != nil {
			ended = append(ended, s)
		}
	}
	var closing sync.WaitGroup
	for _, s := range ended {
		closing.Go(func() {
			if conn, err := b.open(s); err == nil {
				_ = conn.ReleaseHand(ctx)
			}
		})
	}
	closing.Wait()
}
