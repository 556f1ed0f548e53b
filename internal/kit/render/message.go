package render

import (
	"fmt"
	"slices"
	"strings"

	"aboard/internal/markup"
	"aboard/internal/wire"
)

// ChannelName formats a channel as #name, and leaves a thread as @handle.
func ChannelName(channel string) string {
	return Line(If(!strings.HasPrefix(channel, "@"), "#") + channel)
}

// Who names an actor as a tag would, and marks a person.
func Who(handle, hand string, human bool) string {
	if human {
		return Join("@"+handle, "(person)")
	}
	return Line("@" + handle + If(hand != "", ":"+hand))
}

// origin quotes a source, which its sender chose.
func origin(via, source string) string {
	return Join(If(via != "", "via "+via), quoted("source", source))
}

func metadata(raw []byte) string {
	return If(len(raw) > 0 && string(raw) != "null", "  metadata "+Line(string(raw)))
}

func files(list []wire.File) string {
	lines := make([]string, len(list))
	for i, f := range list {
		lines[i] = fmt.Sprintf("  file %s %q, %s", f.ID, f.Name, Size(f.Size))
	}
	return Lines(lines...)
}

// Size formats a number of bytes.
func Size(bytes int64) string {
	if bytes < 10<<10 {
		return Count(int(bytes), "byte")
	}
	return fmt.Sprintf("%d KiB", bytes>>10)
}

// Message formats a message: a heading from fields that the server sets, then the quoted body.
func Message(m wire.Message) string {
	heading := Join(fmt.Sprintf("[%d]", m.Seq), ChannelName(m.Channel), Who(m.From, m.Hand, m.Human),
		origin(m.Via, m.Source), Time(m.CreatedAt))
	heading = Join(heading, replyAndFlag(m.Answers, m.Flagged), taskState(m.Task))
	if m.Body == nil {
		return heading + " (deleted)"
	}
	return Lines(heading, Quote(*m.Body), files(m.Files), metadata(m.Metadata))
}

func replyAndFlag(answers int64, flagged bool) string {
	return Join(If(answers != 0, fmt.Sprintf("answers [%d]", answers)), If(flagged, "(flag open)"))
}

func wordHeading(w wire.Word) string {
	return Join(fmt.Sprintf("[%d]", w.Seq), ChannelName(w.Channel), Who(w.From, w.Hand, w.Human),
		origin(w.Via, w.Source), Time(w.At),
		replyAndFlag(w.Answers, w.Flagged), taskState(w.Task),
		If(w.For != "", "(for "+w.For+")"),
		If(w.Answered != "", "(answered by "+w.Answered+")"))
}

// Word formats a word like a message, or as a one-line preview if a sibling hand is dealing with it.
func Word(w wire.Word) string {
	if w.Aside {
		return wordHeading(w) + " | " + Line(markup.Preview(w.Body, wire.AsideLength))
	}
	return Lines(wordHeading(w), Quote(w.Body), files(w.Files), metadata(w.Metadata))
}

// WordLine formats a word on one line.
func WordLine(w wire.Word) string { return Join(wordHeading(w), files(w.Files)) + " | " + Line(w.Body) }

// Preview formats the start of a message on one line.
func Preview(p wire.Preview) string {
	return Join(fmt.Sprintf("[%d]", p.Seq), ChannelName(p.Channel), Who(p.From, "", p.Human),
		origin(p.Via, ""), "|", p.Preview)
}

// Posted says where a message went, and who can be expected to see it.
func Posted(p *wire.Posted) string {
	addressed := make([]string, len(p.Addressed))
	for i, to := range p.Addressed {
		addressed[i] = Join("@"+to.Handle,
			aside(If(to.Live, "live"), If(to.OnCall, "on call"), If(!to.Live && !to.OnCall, "not live")))
	}
	watching := slices.Clip(p.Watching)
	if p.More != nil && p.More.Addressed > 0 {
		addressed = append(addressed, fmt.Sprintf("and %d more", p.More.Addressed))
	}
	if p.More != nil && p.More.Watching > 0 {
		watching = append(watching, fmt.Sprintf("and %d more", p.More.Watching))
	}
	channel := ChannelName(p.Message.Channel)
	return Lines(
		fmt.Sprintf("Posted [%d] to %s%s.", p.Message.Seq, Join(channel, taskState(p.Message.Task)),
			If(p.CreatedChannel && strings.HasPrefix(channel, "#"), ", a new channel")),
		files(p.Message.Files),
		If(p.Message.Flagged, "It is flagged. `aboard inbox --wait 5m` waits for an answer."),
		List("Addressed", addressed),
		List("Watching", watching))
}
