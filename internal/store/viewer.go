package store

// Viewer is the one rule of who may see which channel. Every read, search,
// answer, stream, webhook and export goes by it.
type Viewer struct {
	Actor   string
	Human   bool
	Reads   bool // it has the read scope
	Threads bool // it has the dm scope
	All     bool // it is the node itself, preparing events that are then filtered for each viewer
}

// Knows reports whether a channel exists for this actor, whatever its scopes.
// A thread exists for its members, and one between agents for people too.
func (v Viewer) Knows(c *Channel) bool {
	return !c.Direct() || c.Has(v.Actor) || c.Crew && v.Human || v.All
}

// Sees reports whether the viewer may read a channel.
func (v Viewer) Sees(c *Channel) bool {
	return v.Reads && v.Knows(c) && (v.Threads || !c.Direct())
}

// Watches reports whether a thread is one that the viewer is not a member of, and so can at most read.
func (v Viewer) Watches(c *Channel) bool { return c.Direct() && !c.Has(v.Actor) }
