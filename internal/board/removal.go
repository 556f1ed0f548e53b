package board

import (
	"fmt"

	"aboard/internal/store"
)

// maxEnds is room for the key and every hook, which come first, and for some of what follows them.
const maxEnds = 120

// Removal plans what ends when an admin removes an actor or archives a channel. Exactly one of the two is set.
// A dry run and the call itself make the same plan, so they cannot disagree.
type Removal struct {
	Actor   *store.Actor
	Channel *store.Channel

	ends  []string
	steps []func()
}

// Add lists something that ends, in words for a person.
func (r *Removal) Add(format string, args ...any) {
	r.ends = append(r.ends, fmt.Sprintf(format, args...))
}

// AddCount lists a number of things that end, if there are any.
func (r *Removal) AddCount(n int, noun string) {
	if n == 1 {
		r.Add("1 %s", noun)
	} else if n > 1 {
		r.Add("%d %ss", n, noun)
	}
}

// Do adds a step, which a dry run skips.
func (r *Removal) Do(step func()) { r.steps = append(r.steps, step) }

// AddFeatures adds what the features end.
func (r *Removal) AddFeatures(op *Op) {
	for _, f := range op.Core.Features {
		if f.OnRemove != nil {
			f.OnRemove(op, r)
		}
	}
}

// Run takes the steps unless it is a dry run, and returns the list.
func (r *Removal) Run(dryRun bool) []string {
	if !dryRun {
		for _, step := range r.steps {
			step()
		}
	}
	if len(r.ends) > maxEnds {
		return append(r.ends[:maxEnds], fmt.Sprintf("%d more", len(r.ends)-maxEnds))
	}
	return r.ends
}
