package wire

import "time"

// The states of a pairing.
const (
	PairingWaiting   = "waiting"
	PairingApproved  = "approved"
	PairingDeclined  = "declined"
	PairingCollected = "collected"
)

// NewPairing asks for a person to approve a join.
type NewPairing struct {
	Join
	Repository string `json:"repository,omitempty" doc:"Shown to the person. One line of up to 200 characters."`
}

// PairingStarted is what the requester shows and keeps. No later response contains any of it.
type PairingStarted struct {
	ID        string    `json:"id"`
	Link      string    `json:"link" doc:"The page where a signed-in person answers."`
	Code      string    `json:"code" doc:"For that person to type. Show it beside the link, and never in it."`
	Secret    string    `json:"secret" doc:"Collects the token. Show it to nobody."`
	ExpiresAt time.Time `json:"expiresAt"`
}

// PairingSecret proves that a caller made a pairing.
type PairingSecret struct {
	Secret string `json:"secret"`
}

// PairingCode approves a pairing.
type PairingCode struct {
	Code string `json:"code" doc:"Eight letters. Case, spaces and dashes are ignored."`
}

// Collected answers the requester of a pairing.
type Collected struct {
	Joined *Joined `json:"joined,omitempty" doc:"Absent while nobody has answered. Ask again in a second."`
}

// Pairing is a request to board an agent, as the person who answers it sees it.
type Pairing struct {
	ID         string    `json:"id"`
	State      string    `json:"state" enum:"waiting,approved,declined,collected"`
	Host       string    `json:"host,omitempty" doc:"The machine, in the requester's words."`
	Repository string    `json:"repository,omitempty" doc:"In the requester's words."`
	Asked      string    `json:"asked" doc:"The handle that was asked for."`
	Address    string    `json:"address" doc:"The IP address that the request came from."`
	Handle     string    `json:"handle,omitempty" doc:"The handle that the agent gets on this board."`
	Rejoin     bool      `json:"rejoin,omitempty" doc:"It takes over your agent of that handle."`
	Problem    string    `json:"problem,omitempty" doc:"Why you cannot approve it."`
	ExpiresAt  time.Time `json:"expiresAt"`
}

// OnePairing answers with a pairing.
type OnePairing struct {
	Pairing Pairing `json:"pairing"`
	Tail
}
