// Package guard checks files against other hands' holds, before an edit or a commit.
//
// [Check] returns the conflicts for a list of paths. [FindHooks] and [Hooks.Install] add `aboard guard` to a
// repository's git hooks, keeping existing hooks working. The installed hook allows the commit if aboard is missing.
package guard

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aboard/internal/client"
	"aboard/internal/glob"
	"aboard/internal/kit/render"
	"aboard/internal/kit/repo"
	"aboard/internal/wire"
)

// HoldersEnvVar lists the hands that `aboard hold` created for the running command. Their holds are not conflicts.
const HoldersEnvVar = "ABOARD_HOLDING"

const (
	// The paths go in a query string, which proxies limit to a few kilobytes.
	batchBytes = 2000
	batchPaths = 50
	maxShown   = 10
)

// Conflict is a file that another hand holds.
type Conflict struct {
	Path string `json:"path"`
	wire.Hold
}

// Check finds the other hands' holds on paths, which are relative to the repository's root.
func Check(ctx context.Context, c *client.Client, paths []string) ([]Conflict, error) {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	if len(paths) > batchPaths {
		// A large commit would take many requests, so ask only about the files that anyone holds.
		all, err := c.Holds(ctx)
		if err != nil {
			return nil, err
		}
		if all.More == 0 {
			paths = slices.DeleteFunc(paths, func(path string) bool { return len(conflictsOn(all.Holds, path)) == 0 })
		}
	}
	var conflicts []Conflict
	for len(paths) > 0 {
		n := 1
		size := len(paths[0])
		for n < min(len(paths), batchPaths) && size+len(paths[n]) < batchBytes {
			size += len(paths[n])
			n++
		}
		held, err := c.Holds(ctx, paths[:n]...)
		if err != nil {
			return nil, err
		}
		for _, path := range paths[:n] {
			conflicts = append(conflicts, conflictsOn(held.Holds, path)...)
		}
		paths = paths[n:]
	}
	return conflicts, nil
}

func conflictsOn(holds []wire.Hold, path string) (conflicts []Conflict) {
	ours := strings.Fields(os.Getenv(HoldersEnvVar))
	for _, hold := range holds {
		if glob.KeyCovers(hold.Key, path) && !slices.Contains(ours, hold.By+":"+hold.Hand) {
			conflicts = append(conflicts, Conflict{path, hold})
		}
	}
	return conflicts
}

// Describe lists the first few clashes.
func Describe(conflicts []Conflict) string {
	return render.Lines(
		render.Each(conflicts[:min(len(conflicts), maxShown)], func(c Conflict) string {
			return render.Join(c.Path+":", render.Hold(c.Hold))
		}),
		render.If(len(conflicts) > maxShown, fmt.Sprintf("and %d more", len(conflicts)-maxShown)))
}

// Staged lists the paths that the next commit changes, relative to the root of checkout, which may be the parent of the
// current submodule. A rename yields both of its paths.
func Staged(ctx context.Context, checkout repo.Repo) ([]string, error) {
	out, err := repo.Git(ctx, "", "diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z")
	paths := strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
	folder, _ := filepath.Rel(checkout.Root, repo.Find(".").Root)
	for i := range paths {
		paths[i] = filepath.ToSlash(filepath.Join(folder, paths[i]))
	}
	return paths, err
}
