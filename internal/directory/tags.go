package directory

import (
	"slices"
	"strings"

	"aboard/internal/board"
	"aboard/internal/markup"
	"aboard/internal/wire"
)

// warnOfNearTags tells an author of the actors that a post seems to tag, and does not address.
func warnOfNearTags(op *board.Op, p *board.Post) {
	if p.Channel.Direct() {
		return
	}
	unknown := func(name string) bool { return op.ActorNamed(name) == nil }
	for _, near := range markup.NearTags(p.Message.Body) {
		names := strings.Split(strings.ReplaceAll(near, "_", "-"), "/")
		if slices.ContainsFunc(names, unknown) {
			continue // It is a package, or an identifier.
		}
		for _, name := range names {
			reached := func(to *board.Addressee) bool { return to.Handle == name }
			if name != op.Caller.Handle && !slices.ContainsFunc(p.To, reached) {
				op.WarnOfTag(wire.WarnUnknownHandle, "This did not address @%s. To do that, write exactly @%[1]s, "+
					"on a line that is not indented or under an open code fence.", name)
			}
		}
	}
}
