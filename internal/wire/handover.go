package wire

import "time"

// NewHandover offers an agent to a person.
type NewHandover struct {
	To string `json:"to" doc:"The person's handle or id."`
}

// Handover is an offer of an agent that its recipient has not yet answered.
type Handover struct {
	Agent     string    `json:"agent"`
	From      string    `json:"from"`
	To        string    `json:"to"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// OneHandover answers with an offer.
type OneHandover struct {
	Handover Handover `json:"handover"`
	Tail
}

// Handovers lists the open offers that a person has made or been made.
type Handovers struct {
	Handovers []Handover `json:"handovers" doc:"Oldest first, and at most one for each agent."`
	Tail
}
