package hook

import (
	"context"
	"slices"
	"time"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

const (
	// A hand asks for overlaps at most every overlapInterval, until overlapWindow after its last edit.
	overlapInterval = 5 * time.Second
	overlapWindow   = 30 * time.Minute
	// maxEdits is how many paths the board takes at once.
	maxEdits = 50
)

// reportEdits tells the board which files a tool call has changed, and saves the overlaps that it gives. A hand that
// has edited lately asks with none too, since another may have edited the same file after it.
func (r *invocation) reportEdits(ctx context.Context) {
	var paths []string
	if r.Event == adapter.AfterTool && !r.in.ToolFailed() {
		paths = r.editedPaths()
	}
	st, now := r.loadState(), time.Now()
	due := now.Sub(st.EditedAt) < overlapWindow && now.Sub(st.OverlapsAt) >= overlapInterval
	if len(paths) == 0 && !due || now.Sub(st.TimedOutAt) < timeoutCooldown {
		return
	}
	batches := slices.Collect(slices.Chunk(paths, maxEdits))
	if len(batches) == 0 {
		batches = [][]string{nil}
	}
	var overlaps []wire.Overlap
	for _, batch := range batches {
		if got, err := r.conn.ReportEdits(ctx, batch...); err == nil {
			overlaps = append(overlaps, got.Overlaps...)
		}
	}
	_ = r.updateState(func(st *handState) {
		st.Overlaps, st.OverlapsAt = append(st.Overlaps, overlaps...), now
		if len(paths) > 0 {
			st.EditedAt = now
		}
	})
}

// takeOverlaps returns the notice of the overlaps that the model has yet to be told of.
func (r *invocation) takeOverlaps() string {
	var overlaps []wire.Overlap
	err := r.updateState(func(st *handState) { overlaps, st.Overlaps = st.Overlaps, nil })
	return render.If(err == nil && len(overlaps) > 0, render.Lines(
		"aboard: another hand has just edited a file that you edited too, and nobody holds it.",
		quotedIsInformation,
		render.Each(overlaps, render.Overlap),
		"Agree with that hand who goes on there, and hold the path with `set_status`."))
}
