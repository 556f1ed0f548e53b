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

// BridgeSlot is a bridge's registration in the record of its client's process.
//
// A process may run several bridges, one per window or chat. A call whose chat is unknown uses the process's hand if it
// comes through the oldest bridge, and otherwise a hand private to its bridge.
type BridgeSlot struct {
	Client       string
	dir          string
	parent, self proc.Process
	// ownHand returns the bridge's private hand, or "" for the oldest bridge. It is computed lazily on the first call,
	// by which time any bridge that this one replaces has exited.
	ownHand func() string
	used    sync.Map // Maps each hand that the bridge has used to its Session.
}

// AcquireSlot registers a bridge in its client's record, which also lets shell commands find the client. If the record
// cannot be written it returns the error together with a slot that still works, less accurately.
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

// Session returns a Session with the fields that are common to all of the bridge's calls. Its Hand is empty.
func (s *BridgeSlot) Session() Session {
	return Session{Client: s.Client, Dir: s.dir, Process: s.parent, DaemonEnv: s.record().DaemonEnv}
}

// ResolveCall returns the session of an MCP call.
func (s *BridgeSlot) ResolveCall(tool string, arguments, meta json.RawMessage) Session {
	obs := Observation{Client: s.Client, Dir: s.dir}
	r := s.record()
	named := wire.ConversationHand(meta)
	if named != "" && (!r.HasHooks || adapter.SessionsOf(s.Client).CallsNameChat) {
		obs.Chat = named
		obs.Subagent = wire.FromSubagent(meta)
		obs.chatNamed = true
	} else if recorded, ok := r.findCall(tool, arguments); ok {
		obs.Chat = recorded.Chat
		obs.Subagent = recorded.Subagent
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

// Release unregisters the bridge and returns the sessions that it served: those that called through it and, if it is
// the last bridge, those seen only by hooks and shell commands.
//
// A session whose client is alive and runs hooks is returned as ongoing, since the client may be restarting the bridge.
func (s *BridgeSlot) Release() (ended, ongoing []Session) {
	var r record
	_ = saved.Update(recordFile(s.parent), func(now *record) {
		now.Bridges = slices.DeleteFunc(now.Bridges, func(p proc.Process) bool {
			return p.PID == s.self.PID || exited(p)
		})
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
