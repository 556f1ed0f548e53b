package plain

import (
	"fmt"
	"strings"
	"time"

	"aboard/internal/markup"
	"aboard/internal/wire"
)

// Lines joins the parts that are not empty, one under another.
func Lines(parts ...string) string { return join("\n", parts) }

// Words joins the parts that are not empty on one line.
func Words(parts ...string) string { return Line(join(" ", parts)) }

func join(separator string, parts []string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// If gives text when a condition holds, and nothing otherwise.
func If(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Each writes every item, one under another.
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

// Count gives a number with its noun, in the plural where needed.
func Count[N int | int64](n N, noun string) string {
	return fmt.Sprintf("%d %s%s", n, noun, If(n != 1, "s"))
}

// Time gives a moment in local time, with its date unless it is today.
func Time(t time.Time) string {
	t = t.Local()
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("2006-01-02 15:04")
}

// Place writes a channel as #name, and leaves a thread as @handle.
func Place(channel string) string {
	return Line(If(!strings.HasPrefix(channel, "@"), "#") + channel)
}

// Who names an actor as a tag would, and marks a person.
func Who(handle, hand string, human bool) string {
	if human {
		return Words("@"+handle, "(person)")
	}
	return Line("@" + handle + If(hand != "", ":"+hand))
}

// origin quotes a source, which its sender chose.
func origin(via, source string) string {
	return Words(If(via != "", "via "+via), If(source != "", fmt.Sprintf("source %q", source)))
}

func metadata(raw []byte) string {
	return If(len(raw) > 0 && string(raw) != "null", "  metadata "+Line(string(raw)))
}

// Message writes a message: a heading from the server's facts, then the quoted text.
func Message(m wire.Message) string {
	heading := Words(fmt.Sprintf("[%d]", m.Seq), Place(m.Channel), Who(m.From, m.Hand, m.Human), origin(m.Via, m.Source), Time(m.CreatedAt))
	heading = Words(heading, standing(m.Answers, m.Flagged))
	if m.Body == nil {
		return heading + " (deleted)"
	}
	return Lines(heading, Quote(*m.Body), metadata(m.Metadata))
}

func standing(answers int64, flagged bool) string {
	return Words(If(answers != 0, fmt.Sprintf("answers [%d]", answers)), If(flagged, "(flag open)"))
}

func wordHeading(w wire.Word) string {
	return Words(fmt.Sprintf("[%d]", w.Seq), Place(w.Channel), Who(w.From, w.Hand, w.Human), origin(w.Via, w.Source), Time(w.At),
		standing(w.Answers, w.Flagged),
		If(w.For != "", "(for "+w.For+")"),
		If(w.Answered != "", "(answered by "+w.Answered+")"))
}

// Word writes a word as Message writes a message, or just its start if a sibling has it in hand.
func Word(w wire.Word) string {
	if w.Aside {
		return wordHeading(w) + " | " + Line(markup.Preview(w.Body, wire.AsideLength))
	}
	return Lines(wordHeading(w), Quote(w.Body), metadata(w.Metadata))
}

// WordLine writes a word on one line.
func WordLine(w wire.Word) string { return wordHeading(w) + " | " + Line(w.Body) }

// Preview writes the start of a message on one line.
func Preview(p wire.Preview) string {
	return Words(fmt.Sprintf("[%d]", p.Seq), Place(p.Channel), Who(p.From, "", p.Human), origin(p.Via, ""), "|", p.Preview)
}

// Posted says where a message went, and who can be expected to see it.
func Posted(p *wire.Posted) string {
	addressed := make([]string, len(p.Addressed))
	for i, to := range p.Addressed {
		addressed[i] = Words("@"+to.Handle, If(to.Live, "(live)"), If(!to.Live, "(not live)"))
	}
	place := Place(p.Message.Channel)
	return Lines(
		fmt.Sprintf("Posted [%d] to %s%s.", p.Message.Seq, place, If(p.CreatedChannel && strings.HasPrefix(place, "#"), ", a new channel")),
		If(p.Message.Flagged, "It is flagged. `aboard inbox --wait 5m` waits for an answer."),
		List("Addressed", addressed),
		List("Watching", p.Watching))
}
