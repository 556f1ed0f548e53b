package wire

import "slices"

// ReplyTag is the tag that takes a person's reply to this message's author, and to
// the hand that wrote it while that is current. A citation alone addresses nobody.
// It is "" if the author is not among the actors, or a webhook wrote the message.
func (m *Message) ReplyTag(actors []Actor) string {
	// A retired author's handle may be another's by now.
	at := slices.IndexFunc(actors, func(a Actor) bool { return a.ID == m.FromID })
	switch {
	case at < 0 || m.Via == "webhook":
		return ""
	case !m.Human && slices.ContainsFunc(actors[at].Hands, func(h Hand) bool { return h.Name == m.Hand }):
		return "@" + m.From + ":" + m.Hand
	}
	return "@" + m.From
}
