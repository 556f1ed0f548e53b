package render

import (
	"fmt"
	"strings"

	"aboard/internal/wire"
)

// Keys quotes held keys, which may be any text.
func Keys(keys []string) string {
	quoted := make([]string, len(keys))
	for i, key := range keys {
		quoted[i] = fmt.Sprintf("%q", key)
	}
	return strings.Join(quoted, ", ")
}

func activity(text string, holds []string) string {
	return Join(If(len(holds) > 0, "holds "+Keys(holds)), If(text != "", "| "+text))
}

// Status formats a status line with its holds and its expiry time.
func Status(s wire.Status) string {
	return Join("until", Time(s.ExpiresAt), activity(s.Text, s.Holds))
}

// Hold says who holds a key, and until when.
func Hold(h wire.Hold) string {
	return Join(Who(h.By, h.Hand, false), "holds", Keys([]string{h.Key}), "until", Time(h.Until))
}

// Actor formats an actor, with a line under it for each hand that is at work or live.
func Actor(a wire.Actor) string {
	seen := ""
	if a.Live {
		seen = "live"
	} else if a.LastSeenAt != nil {
		seen = "seen " + Time(*a.LastSeenAt)
	}
	heading := Join(Who(a.Handle, "", a.Kind == "person"), a.Role,
		If(a.Lead, "lead"), If(a.Project != "", "project "+a.Project), seen)
	return Lines(heading, Each(a.Hands, func(h wire.Hand) string {
		line := "  " + Join(":"+h.Name, If(h.Live, "live"))
		if h.Status != nil {
			return line + " " + Status(*h.Status)
		}
		return If(a.Kind != "person", line)
	}))
}

// Channel formats a channel or a thread on one line.
func Channel(c wire.Channel) string {
	return Join(ChannelName(c.Name), If(c.ArchivedAt != nil, "archived, id "+c.ID),
		If(c.Following && c.Kind == "channel", "following"), If(c.Muted, "muted"),
		If(c.Unread > 0, fmt.Sprintf("%d unread", c.Unread)), If(c.Topic != "", "| "+c.Topic))
}

// ProjectChannel says which channel a new agent follows for its project, and lists channels with similar names.
func ProjectChannel(s wire.Subject) string {
	return Lines(
		If(s.Channel != "", "It follows "+ChannelName(s.Channel)+If(s.Created, ", a new channel")+"."),
		List("Channels near its project's name, which it can follow", s.Near))
}

// Whoami says who the caller is.
func Whoami(w *wire.Whoami) string {
	person := w.Actor.Kind == "person"
	who := Join("You are", Who(w.Actor.Handle, w.Hand.Name, person), fmt.Sprintf("on the board %q", w.Board.Name)) +
		If(w.Actor.Project != "", ", project "+Line(w.Actor.Project)) + If(w.Actor.Lead, ", a lead") + "."
	if status := w.OwnStatus(); status != nil {
		who += "\nYour status " + Status(*status)
	}
	return Lines(who, If(w.Hand.Shared && !person, "This is the default hand, shared by every caller that names none."))
}
