package render

import (
	"fmt"
	"strings"
	"time"

	"aboard/internal/wire"
)

// Keys quotes held keys, which may be any text.
func Keys(keys []string) string {
	list := make([]string, len(keys))
	for i, key := range keys {
		list[i] = fmt.Sprintf("%q", key)
	}
	return strings.Join(list, ", ")
}

func holding(keys []string) string { return If(len(keys) > 0, "holds "+Keys(keys)) }

func activity(text string, holds []string) string {
	return Join(holding(holds), If(text != "", "| "+text))
}

// whereabouts says where a hand runs, and when it last called.
func whereabouts(where wire.Where, lastCall time.Time) string {
	return aside(quoted("at", where.String()), If(!lastCall.IsZero(), "last call "+Time(lastCall)))
}

// Status formats a status line with its tasks, its holds and its expiry time.
func Status(s wire.Status) string {
	return Join("until", Time(s.ExpiresAt), If(len(s.Tasks) > 0, "has task "+seqs(s.Tasks...)),
		activity(s.Text, s.Holds))
}

// Hold says who holds a key, until when, and where.
func Hold(h wire.Hold) string {
	return Join(Who(h.By, h.Hand, false), holding([]string{h.Key}), "until", Time(h.Until),
		whereabouts(h.Where, h.LastSeenAt))
}

func crewmate(c wire.Crewmate) string {
	return Join(Who(c.Handle, c.Hand, c.Human), holding(c.Holds), whereabouts(c.Where, c.LastSeenAt),
		If(c.Text != "", "| "+c.Text))
}

// Overlap says who else has edited a file, and where.
func Overlap(o wire.Overlap) string {
	return Join(Who(o.By, o.Hand, false), quoted("edited", o.Path), whereabouts(o.Where, time.Time{}))
}

// doing says what a hand's session is doing, and since when.
func doing(h wire.Hand) string {
	return If(h.Activity != "",
		Join(h.Activity, If(h.Activity == wire.ActivityWaiting, "at a prompt"), "since", Time(h.ActivitySince)))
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
		If(a.Lead, "lead"), If(a.Project != "", "project "+a.Project), If(a.Owner != "", "owner @"+a.Owner), seen,
		If(a.OnCall, "on call"))
	return Lines(heading, Each(a.Hands, func(h wire.Hand) string {
		line := "  " + Join(":"+h.Name, If(h.Live, "live"), If(h.OnCall, "on call"), doing(h),
			whereabouts(h.Where, h.LastSeenAt))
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
		If(w.Actor.Project != "", ", project "+Line(w.Actor.Project)) + If(w.Actor.Lead, ", a lead") + "." +
		If(w.Actor.Owner != "", " Your human is @"+Line(w.Actor.Owner)+".")
	if status := w.OwnStatus(); status != nil {
		who += "\nYour status " + Status(*status)
	}
	return Lines(who, If(w.Hand.Shared && !person, "This is the default hand, shared by every caller that names none."))
}
