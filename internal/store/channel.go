package store

import (
	"slices"

	"github.com/google/uuid"

	"aboard/internal/db"
	"aboard/internal/handle"
)

// The kinds of channel.
const (
	Regular  = "channel"
	AllHands = "all-hands" // also its name
	Direct   = "direct"
)

// General is the regular channel that every board has.
const General = "general"

// Channel is a channel or a direct thread.
type Channel struct {
	ID         string
	Kind       string
	Name       string // "" for a thread
	Topic      string
	One, Two   string // a thread's members
	Crew       bool   // both of them are agents
	CreatedAt  int64
	ArchivedAt int64
}

const channelColumns = `id, kind, name, topic, one, two, crew, created_at, archived_at`

// Fields lists the columns' destinations.
func (c *Channel) Fields() []any {
	return []any{&c.ID, &c.Kind, &c.Name, &c.Topic, &c.One, &c.Two, &c.Crew, &c.CreatedAt, &c.ArchivedAt}
}

// NewChannel returns a channel that is not stored yet.
func NewChannel(name string, now int64) *Channel {
	c := &Channel{ID: uuid.NewString(), Kind: Regular, Name: name, CreatedAt: now}
	if name == AllHands {
		c.Kind = AllHands
	}
	return c
}

// NewThread returns a thread that is not stored yet. Its id comes from its
// members, so it is the same before the first message as after.
func NewThread(a, b string, crew bool, now int64) *Channel {
	one, two := min(a, b), max(a, b)
	id := uuid.NewSHA1(uuid.Nil, []byte(one+two))
	return &Channel{ID: id.String(), Kind: Direct, One: one, Two: two, Crew: crew, CreatedAt: now}
}

// Direct reports whether it is a thread.
func (c *Channel) Direct() bool { return c.Kind == Direct }

// Archived reports whether it takes no more posts.
func (c *Channel) Archived() bool { return c.ArchivedAt != 0 }

// Common reports whether it is one of the two that the whole board shares.
func (c *Channel) Common() bool { return c.Name == General || c.Name == AllHands }

// Has reports whether an actor is a member of the thread.
func (c *Channel) Has(actor string) bool { return c.One == actor || c.Two == actor }

// Other returns the thread's member that is not this one.
func (c *Channel) Other(actor string) string {
	if c.One == actor {
		return c.Two
	}
	return c.One
}

// SaveChannel writes a new or changed channel. Archiving one closes its flags
// and stops its words from waiting. Restoring it has those words wait again.
func (tx *Tx) SaveChannel(c *Channel) {
	old := tx.Channel(c.ID)
	tx.DB.Exec(`INSERT INTO channels (board, `+channelColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (id) DO UPDATE SET name = $4, topic = $5, archived_at = $10`,
		tx.BoardID, c.ID, c.Kind, c.Name, c.Topic, c.One, c.Two, c.Crew, c.CreatedAt, c.ArchivedAt)
	tx.store.channels.set(tx, c.ID, new(*c))
	tx.store.channelIDs.drop(tx, c.Name)
	tx.store.allChannels.drop(tx, "")
	if old == nil {
		if !c.Direct() {
			tx.addChannelName(c.Name)
		}
		return
	}
	tx.store.allNames.drop(tx, "")
	tx.store.channelIDs.drop(tx, old.Name)
	if old.Archived() != c.Archived() {
		tx.setWordsArchived(c.ID, c.Archived())
		tx.CloseFlags(func(f Flag) bool { return f.Channel == c.ID })
	}
}

// Channel returns the board's channel or thread with this id.
func (tx *Tx) Channel(id string) *Channel {
	return copyOf(tx.store.channels.get(tx, id, func() *Channel {
		var c Channel
		var board string
		tx.DB.Row(append(c.Fields(), &board), `SELECT `+channelColumns+`, board FROM channels WHERE id = $1`, id)
		if board != tx.BoardID {
			return nil
		}
		return &c
	}))
}

// ChannelNamed returns the active channel with this name.
func (tx *Tx) ChannelNamed(name string) *Channel {
	if c := tx.LastChannelNamed(name); c != nil && !c.Archived() {
		return c
	}
	return nil
}

// LastChannelNamed returns the active channel with this name, or else the one that had it last.
func (tx *Tx) LastChannelNamed(name string) *Channel {
	if !handle.Valid(name) {
		return nil
	}
	return tx.Channel(tx.store.channelIDs.get(tx, name, func() string {
		c := db.One[Channel](tx.DB, `SELECT `+channelColumns+` FROM channels WHERE board = $1 AND name = $2
			ORDER BY archived_at = 0 DESC, archived_at DESC, created_at DESC LIMIT 1`, tx.BoardID, name)
		if c == nil {
			return ""
		}
		tx.store.channels.prime(tx, c.ID, c)
		return c.ID
	}))
}

// ListChannels returns every channel and thread, by name and then by age.
func (tx *Tx) ListChannels() []*Channel {
	return copiesOf(tx.store.allChannels.get(tx, "", func() []Channel {
		return listOf[Channel](tx,
			`SELECT `+channelColumns+` FROM channels WHERE board = $1 ORDER BY name, created_at, id`, tx.BoardID)
	}), nil)
}

// ListChannelNames returns the names of the active channels, in order.
func (tx *Tx) ListChannelNames() []string {
	return slices.Clone(tx.store.allNames.get(tx, "", func() []string {
		return db.Values[string](tx.DB,
			`SELECT name FROM channels WHERE board = $1 AND name > '' AND archived_at = 0 ORDER BY name`, tx.BoardID)
	}))
}

// addChannelName keeps the cached names, since each new channel is compared with them.
func (tx *Tx) addChannelName(name string) {
	names, cached := tx.store.allNames.peek(tx, "")
	if !cached {
		tx.store.allNames.drop(tx, "")
		return
	}
	at, _ := slices.BinarySearch(names, name)
	tx.store.allNames.set(tx, "", slices.Concat(names[:at], []string{name}, names[at:]))
}
