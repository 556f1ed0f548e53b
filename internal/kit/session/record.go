package session

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/saved"
)

const (
	stateKind = "sessions"
	maxChats  = 256
)

// inheritable are the environment variables that select an agent, which a daemon may inherit from a terminal.
var inheritable = []string{"ABOARD_HAND", "ABOARD_TOKEN", "ABOARD_URL", "ABOARD_AS"}

// record is the state shared by the bridges and hooks of one client process.
type record struct {
	Process proc.Process `json:"process"`
	Client  string       `json:"client"`
	Dir     string       `json:"dir"`
	// Hand is the most recently used hand. It is the fallback for callers that cannot name their chat.
	Hand  string `json:"hand"`
	Chats []chat `json:"chats"`
	// HasHooks is set once the process has run a hook.
	HasHooks bool `json:"hooked,omitempty"`
	// Bridges are the bridge processes that the client has started, oldest first.
	Bridges []proc.Process `json:"bridges"`
	// Calls are the latest calls of the board's tools, as recorded by BeforeTool hooks.
	Calls []call `json:"calls,omitempty"`
	// DaemonEnv holds a hash of each inheritable variable that a daemon inherited from the terminal that started it.
	DaemonEnv map[string]string `json:"daemonEnv,omitempty"`
}

// chat ties a client's conversation id to a hand.
type chat struct {
	ID    string `json:"id"`
	Hand  string `json:"hand"`
	Dir   string `json:"dir"`
	Ended bool   `json:"ended,omitempty"`
	// InTurn is set from a prompt until the next stop.
	InTurn bool `json:"inTurn,omitempty"`
	// Bridge is the pid of the bridge that is believed to serve this chat.
	Bridge int `json:"bridge,omitempty"`
	// Subagents counts running subagents, for clients whose hooks do not say when they run inside one.
	Subagents int `json:"subagents,omitempty"`
	// SubagentShell is set if the last shell command that mentioned aboard came from a subagent.
	SubagentShell bool `json:"subagentShell,omitempty"`
}

func recordFile(p proc.Process) string {
	return saved.StateFile(stateKind, fmt.Sprintf("%d-%d", p.PID, p.Started))
}

// processOf is the reverse of recordFile.
func processOf(file string) proc.Process {
	var p proc.Process
	_, _ = fmt.Sscanf(filepath.Base(file), "%d-%d", &p.PID, &p.Started)
	return p
}

// chatHand derives a hand from a chat id, so that a resumed chat gets the same hand in any process.
func chatHand(id string) string { return "chat-" + saved.Hash(id) }

// find returns the chat with an id, or nil.
func (r *record) find(id string) *chat {
	if at := slices.IndexFunc(r.Chats, func(c chat) bool { return c.ID == id }); at >= 0 {
		return &r.Chats[at]
	}
	return nil
}

// uses reports whether a chat that has not ended has this hand.
func (r *record) uses(hand string) bool {
	return slices.ContainsFunc(r.Chats, func(c chat) bool { return c.Hand == hand && !c.Ended })
}

func (r *record) end(hand string) {
	for i, c := range r.Chats {
		r.Chats[i].Ended = c.Ended || c.Hand == hand
	}
}

// resolve picks the hand for the observed chat, makes it the record's current hand, and returns the chat's session.
func (r *record) resolve(client proc.Process, obs Observation) Session {
	r.updateClient(client, obs)
	known := r.find(obs.Chat)
	// A nested subagent may report its parent subagent's id as the chat, so do not create a chat for it.
	if obs.Chat == "" || (known == nil && obs.Hook && obs.Subagent) {
		r.Hand = cmp.Or(r.Hand, rand.Text())
		current := r.session(nil)
		current.Subagent = obs.Subagent
		return current
	}
	former := r.Hand
	perChat := obs.perChat(client)
	switch {
	case known != nil && (perChat || obs.Input.Source == "resume") && !r.usedElsewhere(known.Hand):
		r.Hand = known.Hand
	case perChat && r.usedElsewhere(chatHand(obs.Chat)):
		r.Hand = rand.Text()
	case perChat:
		r.Hand = chatHand(obs.Chat)
	case obs.Input.Source == "resume":
		r.Hand = cmp.Or(r.formerHand(obs.Chat), r.Hand, rand.Text())
	default:
		r.Hand = cmp.Or(r.Hand, rand.Text())
	}
	if known == nil {
		next := chat{ID: obs.Chat, Hand: r.Hand, Dir: r.Dir, Bridge: r.unassignedBridge()}
		r.Chats = append(r.Chats[max(0, len(r.Chats)-maxChats):], next)
		known = r.find(obs.Chat)
	}
	// Otherwise the id is from a bridge, which may still report the chat that it was started for.
	if obs.Hook || perChat {
		known.Hand = r.Hand
		known.Ended = false
	}
	current := r.session(nil)
	current.Chat = obs.Chat
	current.Subagent = obs.Subagent || known.Subagents > 0
	if !perChat && former != r.Hand {
		current.Replaces = former
	}
	return current
}

// usedElsewhere reports whether another process that is still running has this hand. The caller is in an Update.
func (r *record) usedElsewhere(hand string) bool {
	return !r.uses(hand) && slices.ContainsFunc(saved.StateFiles(stateKind), func(file string) bool {
		if file == recordFile(r.Process) || !processOf(file).Alive() {
			return false
		}
		other := saved.LoadStateLocked[record](file)
		return other.uses(hand)
	})
}

// formerHand returns the hand that a chat last had in another process, if it is free. The caller is in an Update.
func (r *record) formerHand(id string) string {
	return newest(saved.LoadStateLocked[record], func(other *record) Session {
		if c := other.find(id); c != nil && !r.usedElsewhere(c.Hand) {
			return other.session(c)
		}
		return Session{}
	}).Hand
}

// session returns the session of a chat or, if c is nil, of the most recently used hand.
func (r *record) session(c *chat) Session {
	s := Session{Client: r.Client, Dir: r.Dir, Hand: r.Hand, Process: r.Process, DaemonEnv: r.DaemonEnv}
	if c != nil {
		s.Chat = c.ID
		s.Dir = c.Dir
		s.Hand = c.Hand
	}
	if latest := r.chatOf(Session{Hand: s.Hand}); latest != nil {
		s.ChatDir = latest.Dir
	}
	return s
}

func (r *record) updateClient(client proc.Process, obs Observation) {
	r.Process = client
	r.HasHooks = r.HasHooks || obs.Hook
	r.Client = cmp.Or(obs.Client, r.Client)
	r.Dir = cmp.Or(obs.Dir, r.Dir)
	if r.session(nil).Daemon() == nil {
		return
	}
	for _, name := range inheritable {
		if value := os.Getenv(name); value != "" {
			if r.DaemonEnv == nil {
				r.DaemonEnv = map[string]string{}
			}
			r.DaemonEnv[name] = saved.Hash(value)
		}
	}
}

// envChat returns the chat that this process's environment names, if the record has it.
func (r *record) envChat() *chat {
	return r.find(adapter.SessionsOf(r.Client).ChatFromEnv())
}

// newest returns the session that pick finds in the most recently modified record where it finds one.
func newest(read func(string) record, pick func(*record) Session) Session {
	var found Session
	var changed time.Time
	for _, file := range saved.StateFiles(stateKind) {
		info, err := os.Stat(file)
		if err != nil || info.ModTime().Before(changed) {
			continue
		}
		r := read(file)
		if picked := pick(&r); picked.Hand != "" {
			found = picked
			changed = info.ModTime()
		}
	}
	if !found.Process.Alive() {
		found.Process = proc.Process{}
	}
	return found
}
