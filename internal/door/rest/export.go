package rest

import (
	"bytes"
	"net/http"
	"time"

	"aboard/internal/door"
	"aboard/internal/wire"
)

const (
	jsonLines = "application/jsonl"
	// exportWriteTimeout is how long a reader may take to accept one page.
	exportWriteTimeout = 2 * time.Minute
)

func (a *api) exports() {
	rawRoute(a, op{
		Route: "GET /v1/export", ID: "export", Summary: "Download all that this admin may read, as JSON Lines",
		Access: admins, Media: jsonLines,
	}, a.export)
}

func (a *api) export(c *call, _ none) error {
	begun, control := false, http.NewResponseController(c.w)
	var page bytes.Buffer
	err := a.services.Export.Export(c.ctx, c.Caller, func(lines []wire.ExportLine) error {
		page.Reset()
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
		_ = control.SetWriteDeadline(time.Now().Add(exportWriteTimeout)) // If it fails, so does the write.
		_, err := page.WriteTo(c.w)
		return err
	})
	if err != nil && begun {
		// The status is already sent. Log the error and abort, so that the client sees an incomplete download.
		_ = door.Problem(c.ctx, err)
		panic(http.ErrAbortHandler)
	}
	_ = control.SetWriteDeadline(time.Time{})
	return err
}
