package hook

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"aboard/internal/glob"
	"aboard/internal/kit/guard"
	"aboard/internal/kit/render"
	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

// An edit of a held file renews the status for an hour if it has less than renewBelow left.
const renewBelow = 50 * time.Minute

// beforeEdit blocks the first attempt to edit a file that another hand holds. Adding context would be too late: clients
// show it to the model only after the edit.
func (r *invocation) beforeEdit(ctx context.Context) (string, error) {
	paths := r.editedPaths()
	if len(paths) == 0 || time.Since(r.loadState().TimedOutAt) < timeoutCooldown {
		return "", nil
	}
	conflicts, err := guard.Check(ctx, r.conn.Client, paths)
	if err != nil {
		return "", err
	}
	err = r.updateState(func(st *handState) {
		conflicts = slices.DeleteFunc(conflicts, func(c guard.Conflict) bool {
			return !st.warnOnce(saved.Hash(c.Path, c.By, c.Hand), time.Now())
		})
	})
	if err == nil && len(conflicts) == 0 {
		return "", r.renewHolds(ctx, paths)
	}
	return render.Lines(
		"aboard: this edit was not made, because another hand is working there.",
		guard.Describe(conflicts),
		"To be told when it is free, ask for it with `set_status`. Meanwhile ask the holder, or do something else.",
		"If the edit must be made now, make it again and it will go through."), err
}

// editedPaths lists the files of the repository that a tool call would change.
func (r *invocation) editedPaths() []string {
	var paths []string
	for _, file := range r.in.EditedFiles() {
		if !filepath.IsAbs(file) {
			file = filepath.Join(r.in.Dir(), file)
		}
		if path, inside := saved.AgentCheckout(r.session.Dir).Relative(file); inside {
			paths = append(paths, path)
		}
	}
	return paths
}

// renewHolds extends the hand's status if it is editing a file that it holds.
func (r *invocation) renewHolds(ctx context.Context, paths []string) error {
	who, err := r.conn.Whoami(ctx, false)
	if err != nil {
		return err
	}
	status := who.OwnStatus()
	if status == nil || time.Until(status.ExpiresAt) > renewBelow {
		return nil
	}
	for _, key := range status.Holds {
		if slices.ContainsFunc(paths, func(path string) bool { return glob.KeyCovers(key, path) }) {
			_, err = r.conn.SetStatus(ctx, wire.SetStatus{TTL: new(int(time.Hour.Seconds()))})
			return err
		}
	}
	return nil
}
