package webhook

import (
	"cmp"
	"fmt"
	"strings"

	"aboard/internal/markup"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

const maxTitle = 200 // characters

// ntfy's priorities. A high one pops over the screen and vibrates longer.
const (
	priorityDefault = "3"
	priorityHigh    = "4"
)

// card is an event as a short notification for a person.
type card struct {
	title, text    string
	priority, icon string // icon is an emoji's name
}

var lineEnds = strings.NewReplacer(
	"\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n",
)

func cardFor(p *wire.WebhookPayload) card {
	var c card
	switch data := p.Data; {
	case data.Message != nil:
		c = messageCard(p.Type, data.Message, data.To)
	case data.Actor != nil:
		c = card{
			"@" + data.Actor.Handle + " joined " + data.Board.Name, "A new " + data.Actor.Kind + " is on the board.",
			priorityDefault, "wave",
		}
	case data.Channel != nil:
		c = card{"Agents are going round in circles in " + channelLabel(data.Channel.Name),
			"They keep answering each other, and no person has spoken there. Have a look.", priorityHigh, "repeat"}
	default:
		c = card{
			"Test from " + data.Board.Name, "This webhook works. Open the link to check that it leads to your board.",
			priorityDefault, "white_check_mark",
		}
	}
	// Mask even a credential that its author allowed on the board, to keep it off lock screens and out of chats.
	c.title, c.text = markup.Preview(c.title, maxTitle), strings.TrimSpace(lineEnds.Replace(secret.Mask(c.text)))
	c.text = cmp.Or(c.text, c.title)
	return c
}

func messageCard(event string, m *wire.Message, to string) card {
	who, where := "@"+m.From, " in "+channelLabel(m.Channel)
	if m.Via == "webhook" {
		who = m.Source + " (webhook)"
	}
	c := card{title: who + where, priority: priorityDefault, icon: "speech_balloon"}
	if m.Body != nil {
		c.text = *m.Body
	}
	switch {
	case event == wire.EventMessageFlagged:
		c.title, c.priority, c.icon = who+" is blocked"+where, priorityHigh, "rotating_light"
	case event == wire.EventTaskUpdated:
		c.title, c.icon = taskTitle(m)+where, "clipboard"
	case to != "":
		c.title = who + " to @" + to + where
	}
	return c
}

func taskTitle(m *wire.Message) string {
	switch t := m.Task; {
	case t.State == wire.TaskDone:
		return fmt.Sprintf("@%s finished task %d", t.DoneBy, m.Seq)
	case t.State == wire.TaskTaken:
		return fmt.Sprintf("@%s took task %d", t.By, m.Seq)
	case t.Last != nil:
		return fmt.Sprintf("@%s left task %d unfinished", t.Last.By, m.Seq)
	}
	return fmt.Sprintf("Task %d is %s", m.Seq, m.Task.State)
}

func channelLabel(channel string) string {
	if one, two, pair := strings.Cut(channel, "+"); pair {
		return "the thread of " + one + " and " + two
	}
	if strings.HasPrefix(channel, "@") {
		return "a direct thread"
	}
	return "#" + channel
}
