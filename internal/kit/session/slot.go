package session

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"os"
	"slices"
	"sync"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

// BridgeSlot is a bridge's place in the record of its client's process.
//
// A process may run several bridges, one for each of its windows or chats.
// Calls whose chat is not known have the process's hand through the oldest bridge,
// and a hand of their own through any other.
type BridgeSlot struct {
	Client       string
	dir          string
	parent, self proc.Process
	// ownHand is the hand of a bridge that is not the oldest. It is decided at the first call,
	// by when a bridge that this one replaces has gone.
	ownHand func() string
	used    sync.Map // A hand to its Session.
}

// AcquireSlot makes the client's process known to the shell commands under it.
// If that cannot be written down the slot still works, less well.
func AcquireSlot(parent proc.Process, client, dir string) (*BridgeSlot, error) {
	s := &BridgeSlot{Client: client, dir: dir}
	s.self, _ = proc.Find(os.Getpid())
	s.parent = cmp.Or(parent, s.self)
	s.ownHand = sync.OnceValue(func() string {
		bridges := slices.DeleteFunc(s.record().Bridges, exited)
		if len(bridges) > 0 && bridges[0].PID != s.self.PID {
			return rand.Text()
		}
		return ""
	})
	saved.Sweep(stateKind, func(file string) bool { return processOf(file).Alive() })
	return s, saved.Update(recordFile(s.parent), func(r *record) {
		r.updateClient(s.parent, Observation{Client: client, Dir: dir})
		r.Bridges = append(slices.DeleteFunc(r.Bridges, exited), s.self)
	})
}

func exited(p proc.Process) bool { return !p.Alive() }

func (s *BridgeSlot) record() *record { return new(saved.LoadState[record](recordFile(s.parent))) }

// Session gives what is known of the bridge's sessions before any call: all but their hands.
func (s *BridgeSlot) Session() Session {
	return Session{Client: s.Client, Dir: s.dir, Process: s.parent, DaemonEnv: s.record().DaemonEnv}
}

// ResolveCall gives the session of an MCP call.
func (s *BridgeSlot) ResolveCall(tool string, arguments, meta json.RawMessage) Session {
	obs := Observation{Client: s.Client, Dir: s.dir}
	r, named := s.record(), wire.ConversationHand(meta)
	if named != "" && (!r.HasHooks || adapter.SessionsOf(s.Client).CallsNameChat) {
		obs.Chat, obs.Subagent, obs.chatNamed = named, wire.FromSubagent(meta), true
	} else if recorded, ok := r.findCall(tool, arguments); ok {
		obs.Chat, obs.Subagent = recorded.Chat, recorded.Subagent
	} else {
		_, obs.Chat = chatFromEnv(s.Client)
	}
	if obs.Chat == "" && obs.perChat(s.parent) {
		_ = saved.Update(recordFile(s.parent), func(r *record) { obs.Chat = r.inferChat(s.self.PID) })
	}
	current := s.Session()
	if obs.Chat == "" {
		current.Hand = s.ownHand()
	}
	if current.Hand == "" {
		current = Resolve(s.parent, obs)
	}
	if !current.Subagent {
		s.used.Store(current.Hand, current)
	}
	return current
}

// Release gives up the slot, and gives the sessions that the bridge served: those that called through it
// and, if it is the last one, those that only hooks and shell commands spoke for.
//
// Where hooks run, a session goes on without its bridge, which the client may be about to start again.
func (s *BridgeSlot) Release() (ended, ongoing []Session) {
	var r record
	_ = saved.Update(recordFile(s.parent), func(now *record) {
		now.Bridges = slices.DeleteFunc(now.Bridges, func(p proc.Process) bool { return p.PID == s.self.PID || exited(p) })
		r = *now
	})
	if len(r.Bridges) == 0 && r.Hand != "" {
		s.used.LoadOrStore(r.Hand, r.session(nil))
		for _, c := range r.Chats {
			s.used.Store(c.Hand, r.session(&c))
		}
	}
	for _, value := range s.used.Range {
		served := value.(Session)
		switch {
		case served.Ended():
		case r.HasHooks && s.parent.Alive() && !served.Headless() && (r.uses(served.Hand) || served.Hand == r.Hand):
			ongoing = append(ongoing, served)
		default:
			ended = append(ended, served)
		}
	}
	return ended, ongoing
}
