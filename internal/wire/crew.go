package wire

// Done answers a call that has no result.
type Done struct {
	Tail
}

// OK answers a call that is made without a credential, or that ends one.
type OK struct {
	OK bool `json:"ok"`
}

// Email carries an email address.
type Email struct {
	Email string `json:"email"`
}

// Verify trades a sign-in code for a session.
type Verify struct {
	Code   string `json:"code"`
	Bearer bool   `json:"bearer,omitempty" doc:"Give the session in the answer instead of a cookie."`
}

// SignedIn answers a sign-in.
type SignedIn struct {
	Actor   Actor  `json:"actor"`
	Session string `json:"session,omitempty"`
	Email   string `json:"email,omitempty" doc:"The address that the code confirmed. Such a code signs nobody in."`
}

// Join puts an agent on the board with the boarding key.
type Join struct {
	Handle  string `json:"handle"`
	Rejoin  bool   `json:"rejoin,omitempty" doc:"Re-key the agent that has this handle."`
	Project string `json:"project,omitempty" doc:"Overrides the project in a <client>-<project> handle."`
	Origin  string `json:"origin,omitempty" doc:"An opaque id of the repository. Each has a project of its own."`
	Host    string `json:"host,omitempty" doc:"The machine's name, up to 200 characters, for a suggested handle."`
	Adapt   *Adapt `json:"adapt,omitempty" doc:"Take the suggestion in place of handle_taken and other_project."`
}

// Adapt says how a join takes the board's suggestions.
type Adapt struct {
	Client      string `json:"client,omitempty" doc:"If the project changes, the handle becomes <client>-<project>."`
	KeepProject bool   `json:"keepProject,omitempty" doc:"Drop the origin rather than change the project."`
}

// NewAgent is an agent that a person boards as their own. But for Scopes, its fields are those of Join.
type NewAgent struct {
	Handle  string   `json:"handle"`
	Project string   `json:"project,omitempty"`
	Scopes  []string `json:"scopes,omitzero" doc:"Any of read, post, dm and admin; the first three by default."`
	Rejoin  bool     `json:"rejoin,omitempty" doc:"Re-key your own agent that has this handle. It keeps its scopes."`
	Origin  string   `json:"origin,omitempty" doc:"As in a join."`
	Host    string   `json:"host,omitempty" doc:"As in a join."`
	Adapt   *Adapt   `json:"adapt,omitempty" doc:"As in a join."`
}

// Joined answers a join. No later response contains the token.
type Joined struct {
	Actor   Actor   `json:"actor"`
	Token   string  `json:"token"`
	Subject Subject `json:"subject"`
}

// Boarded answers a person who boarded an agent.
type Boarded struct {
	Joined
	Tail
}

// Subject is the project's channel that a join found or created, and the channels with similar names.
type Subject struct {
	Channel string   `json:"channel,omitempty"`
	Created bool     `json:"created"`
	Near    []string `json:"near"`
}

// Whoami tells a caller who it is.
type Whoami struct {
	Actor  Actor    `json:"actor"`
	Hand   HandName `json:"hand"`
	Board  Board    `json:"board"`
	Scopes []string `json:"scopes"`
	Email  string   `json:"email,omitempty" doc:"A person's own address."`
	Tail
}

// HandName is the caller's own hand.
type HandName struct {
	Name   string `json:"name"`
	Shared bool   `json:"shared,omitempty" doc:"The default hand, shared by every caller that names none."`
}

// Boards lists the boards that a person is on.
type Boards struct {
	Boards []Board `json:"boards"`
	Tail
}

// Actors lists a board's active people and agents.
type Actors struct {
	Actors []Actor `json:"actors"`
	Tail
}

// OneActor answers with an actor.
type OneActor struct {
	Actor Actor    `json:"actor"`
	Ends  []string `json:"ends,omitempty" doc:"What else the call ends, in words for a person. At most 121 items."`
	Tail
}

// Directory is the channels and the actors in one answer.
type Directory struct {
	Channels []Channel `json:"channels"`
	Threads  []Channel `json:"threads"`
	Actors   []Actor   `json:"actors"`
	More     int       `json:"more,omitempty" doc:"Channels and threads left out, past 20,000."`
	Tail
}
