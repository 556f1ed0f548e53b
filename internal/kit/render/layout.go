package render

import (
	"fmt"
	"strings"
	"time"
)

// Lines joins the parts that are not empty, one under another.
func Lines(parts ...string) string { return joinNonEmpty("\n", parts) }

// Join joins the parts that are not empty on one line.
func Join(parts ...string) string { return Line(joinNonEmpty(" ", parts)) }

func joinNonEmpty(separator string, parts []string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// aside puts the parts that are not empty in brackets.
func aside(parts ...string) string {
	text := joinNonEmpty(", ", parts)
	return If(text != "", "("+text+")")
}

// quoted labels a text that someone else chose, unless it is empty.
func quoted(label, text string) string { return If(text != "", fmt.Sprintf("%s %q", label, text)) }

// If returns text when a condition holds, and nothing otherwise.
func If(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Each formats every item, one under another.
func Each[T any](items []T, write func(T) string) string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = write(item)
	}
	return Lines(lines...)
}

// Section puts a heading over a body, unless the body is empty.
func Section(heading, body string) string {
	return If(body != "", heading+":\n"+body)
}

// List labels some names on one line, unless there are none.
func List(label string, names []string) string {
	return If(len(names) > 0, label+": "+Line(strings.Join(names, ", ")))
}

// Count returns a number with its noun, in the plural where needed.
func Count[N int | int64](n N, noun string) string {
	return fmt.Sprintf("%d %s%s", n, noun, If(n != 1, "s"))
}

// Time returns a moment in local time, with its date unless it is today.
func Time(t time.Time) string {
	t = t.Local()
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("2006-01-02 15:04")
}
