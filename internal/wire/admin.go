package wire

import "time"

// Lead makes an agent a lead, or ends that.
type Lead struct {
	Lead bool `json:"lead"`
}

// NewToken asks for a token.
type NewToken struct {
	Scopes []string `json:"scopes,omitzero" doc:"Any of read, post, dm and admin; the first three by default."`
}

// Issued is a new token. No later response contains it.
type Issued struct {
	ID     string   `json:"id"`
	Token  string   `json:"token"`
	Scopes []string `json:"scopes"`
	Tail
}

// Token describes a token, without its secret.
type Token struct {
	ID        string    `json:"id"`
	Scopes    []string  `json:"scopes"`
	By        string    `json:"by,omitempty" doc:"Who issued it, and it ends with. Absent for a join."`
	CreatedAt time.Time `json:"createdAt"`
}

// Tokens lists an agent's working tokens.
type Tokens struct {
	Tokens []Token `json:"tokens"`
	Human  string  `json:"human" doc:"The agent's own human, who alone can issue another."`
	Tail
}

// NewKey asks for a boarding key.
//
//nolint:lll // A struct tag cannot be wrapped.
type NewKey struct {
	AllowRejoin *bool `json:"allowRejoin,omitempty" doc:"By default as the key that it replaces, or true if there is none."`
}

// Minted is a new boarding key. No later response contains it.
type Minted struct {
	Key string `json:"key"`
	Tail
}

// KeyState says whether the board has a boarding key.
type KeyState struct {
	Active      bool       `json:"active"`
	AllowRejoin bool       `json:"allowRejoin"`
	By          string     `json:"by,omitempty"`
	CreatedAt   *time.Time `json:"createdAt,omitempty"`
	Tail
}

// Restore brings an archived channel back.
type Restore struct {
	Name string `json:"name,omitempty" doc:"A new name, needed if the old one is taken."`
}

// Invite invites a person to the board.
type Invite struct {
	Email  string `json:"email"`
	Handle string `json:"handle,omitempty" doc:"Made from the address by default."`
	Role   string `json:"role,omitempty" doc:"admin, or member by default."`
}

// The states of an invitation's email.
const (
	InvitationSending = "sending"
	InvitationSent    = "sent"
	InvitationPrinted = "printed" // on the server's console
	InvitationFailed  = "failed"
)

// Invitation is the latest invitation email to a person who has not yet signed in.
type Invitation struct {
	State   string    `json:"state" enum:"sending,sent,printed,failed" doc:"sent means that the mail server took it."`
	Problem string    `json:"problem,omitempty"`
	At      time.Time `json:"at"`
}

// Person is a person as admins see them.
type Person struct {
	Actor
	Email      string      `json:"email,omitempty"`
	Invitation *Invitation `json:"invitation,omitempty"`
}

// People lists a board's people by handle.
type People struct {
	People []Person `json:"people"`
	Tail
}

// DryRun asks for the list of what a call would end, instead of making the change.
type DryRun struct {
	DryRun bool `json:"dryRun,omitempty" query:"dryRun" doc:"Give ends, and change nothing."`
}

// RoleChange makes a person an admin or a member.
type RoleChange struct {
	Role   string `json:"role" doc:"admin or member."`
	DryRun bool   `json:"dryRun,omitempty" doc:"Give ends, and change nothing."`
}

// AuditEntry records an admin action, a join or a redaction.
type AuditEntry struct {
	Seq    int64     `json:"seq"`
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Action string    `json:"action"`
	Target string    `json:"target,omitempty"`
}

// Audit is a page of the audit log, newest first.
type Audit struct {
	Entries []AuditEntry `json:"entries"`
	More    bool         `json:"more"`
	Tail
}
