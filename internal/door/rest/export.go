package rest

import (
	"bytes"

	"aboard/internal/door"
	"aboard/internal/wire"
)

const jsonLines = "application/jsonl"

func (a *api) exports() {
	rawRoute(a, op{
		Route: "GET /v1/export", ID: "export", Summary: "Download all that this admin may read, as JSON Lines",
		Access: admins, Media: jsonLines, Items: rosterItems,
	}, a.export)
}

func (a *api) export(c *call, _ none) error {
	begun := false
	err := a.services.Export.Export(c.ctx, c.Caller, func(lines []wire.ExportLine) error {
		var page bytes.Buffer
		for _, line := range lines {
			if err := door.Encode(&page, line); err != nil {
				return err
			}
		}
		if !begun {
			begun = true
			c.w.Header().Set("Content-Type", jsonLines)
			c.w.Header().Set("Cache-Control", "no-store")
			c.w.Header().Set("Content-Disposition", `attachment; filename="board.jsonl"`)
		}
		_, err := page.WriteTo(c.w)
		return err
	})
	if err != nil && begun {
		door.Abort(c.r, err)
	}
	return err
}
