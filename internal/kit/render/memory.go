package render

import (
	"fmt"
	"slices"
	"strings"

	"aboard/internal/wire"
)

// MemoryHeading says what a memory is, where it is kept, and who wrote it.
func MemoryHeading(m wire.Memory) string {
	writer := m.By
	if m.UpdatedBy != "" {
		writer = m.UpdatedBy
	}
	return Join("["+m.ID+"]", m.Kind,
		If(m.Title != "", fmt.Sprintf("%q", m.Title)), If(m.Version > 0, fmt.Sprintf("v%d", m.Version)),
		If(m.Channel != "", ChannelName(m.Channel)), If(m.Owner != "", "on the shelf of @"+m.Owner),
		Who(writer, "", m.Human), If(m.Project != "", "project "+m.Project),
		If(m.Kind == wire.KindNote, origin(m.Via, m.Source)),
		If(len(m.Tags) > 0, fmt.Sprintf("tags %q", strings.Join(m.Tags, ", "))),
		Time(m.UpdatedAt), If(m.ForgottenAt != nil, "(forgotten by @"+m.ForgottenBy+")"))
}

// Memory formats a memory: its heading, then the quoted text.
func Memory(m wire.Memory) string {
	return Lines(MemoryHeading(m), If(m.Text != "", Quote(m.Text)))
}

// Similar lists the facts that a new one may replace, and says how.
func Similar(facts []wire.Memory) string {
	if len(facts) == 0 {
		return ""
	}
	human := slices.ContainsFunc(facts, func(m wire.Memory) bool { return m.Human })
	return Lines(Join("Similar. If yours replaces one: `aboard forget ID`", If(human, "(a person's needs a person)")),
		Each(facts, Memory))
}

// ImportedPages lists the pages that an import changed or could not, and counts the rest.
func ImportedPages(imported *wire.ImportedPages) string {
	listed := slices.DeleteFunc(slices.Clone(imported.Pages),
		func(p wire.ImportedPage) bool { return p.Outcome == wire.PageUnchanged })
	unchanged := len(imported.Pages) - len(listed)
	return Lines(Each(listed, func(p wire.ImportedPage) string {
		return Join(p.Outcome, "["+p.ID+"]", fmt.Sprintf("%q", p.Title),
			If(p.Outcome == wire.PageKept, "(a person's, so only a person can change it)"))
	}), If(unchanged > 0, Count(unchanged, "page")+" unchanged."))
}

// Fact formats a fact of the map.
func Fact(f wire.Fact) string {
	return Join(Who(f.By, "", f.Human), If(f.Project != "", "project "+f.Project), f.Date, "|", f.Text)
}

// Version formats one save of a memory.
func Version(v wire.Version) string {
	heading := Join(fmt.Sprintf("v%d", v.Version), If(v.Title != "", fmt.Sprintf("%q", v.Title)), "@"+v.By, Time(v.At))
	return Lines(heading, Quote(v.Text))
}
