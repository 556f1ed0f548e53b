package wire

import "slices"

// ReplyTag returns the tag with which a person's reply addresses this message's author, since a citation
// alone addresses nobody. It also names the hand that wrote the message, if that hand is still current.
// It is "" if the author is not among the actors, or a webhook wrote the message.
func (m *Message) ReplyTag(actors []Actor) string {
	// Match by id, since a retired author's handle may have been reused.
	at := slices.IndexFunc(actors, func(a Actor) bool { return a.ID == m.FromID })
	switch {
	case at < 0 || m.Via == "webhook":
		return ""
	case !m.Human && slices.ContainsFunc(actors[at].Hands, func(h Hand) bool { return h.Name == m.Hand }):
		return "@" + m.From + ":" + m.Hand
	}
	return "@" + m.From
}
