package render

import (
	"fmt"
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
		Who(writer, "", m.Human), origin(m.Via, m.Source),
		If(len(m.Tags) > 0, fmt.Sprintf("tags %q", strings.Join(m.Tags, ", "))),
		Time(m.UpdatedAt), If(m.ForgottenAt != nil, "(forgotten by @"+m.ForgottenBy+")"))
}

// Memory formats a memory: its heading, then the quoted text.
func Memory(m wire.Memory) string {
	return Lines(MemoryHeading(m), If(m.Text != "", Quote(m.Text)))
}

// Version formats one save of a memory.
func Version(v wire.Version) string {
	heading := Join(fmt.Sprintf("v%d", v.Version), If(v.Title != "", fmt.Sprintf("%q", v.Title)), "@"+v.By, Time(v.At))
	return Lines(heading, Quote(v.Text))
}
