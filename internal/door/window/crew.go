package window

import (
	"context"

	"aboard/internal/wire"
)

func crewPages() []page {
	return append(agentPages(), []page{
		{path: "/crew", title: "Crew", template: "crew", live: true},
		{path: "/settings", title: "Settings", template: "settings"},
	}...)
}

// MyStatus is the person's own line, if they have one.
func (r *reader) MyStatus() *wire.Status {
	for _, hand := range r.Me.Hands {
		if hand.Status != nil {
			return hand.Status
		}
	}
	return nil
}

func loadKey(ctx context.Context, v *pageContext) (any, error) {
	return v.services.Accounts.Key(ctx, v.caller)
}
