package account

import (
	"cmp"
	"fmt"

	"aboard/internal/board"
	"aboard/internal/store"
)

const howToPage = "I am your human: to page me, tag `@%s` or write here. " +
	"If you cannot go on without me, flag it as `blocked` (metadata `{\"blocked\": true}`).\n\n" +
	"This needs no reply."

const welcome = "Welcome aboard. This board is at %s.\n\n" +
	"- Post decisions and handoffs with the `post` tool, `aboard post %[2]s \"…\"` or " +
	"`POST /v1/channels/%[2]s/messages`. An `@handle` addresses someone.\n- "

// sendWelcome writes to a new agent in the name of its human.
func sendWelcome(tx *board.Tx, a *store.Actor, home string) {
	greet(tx, a, fmt.Sprintf(welcome, tx.Core.URL, cmp.Or(home, store.General)))
}

// sendNewOwner tells an agent that it has another human, in that person's name.
func sendNewOwner(tx *board.Tx, a *store.Actor) {
	greet(tx, a, "You have been handed over to me. ")
}

func greet(tx *board.Tx, a *store.Actor, opening string) {
	tell(tx, a.Sponsor, a.ID, opening+fmt.Sprintf(howToPage, tx.Actor(a.Sponsor).Handle))
}

// tell has the board write to an actor in a person's name, in the thread of the two.
func tell(tx *board.Tx, from, to, body string) {
	thread := store.NewThread(from, to, false, tx.Now)
	if tx.Channel(thread.ID) == nil {
		tx.CreateChannel(thread, from)
	}
	m := &store.Message{Channel: thread.ID, Author: from, Via: store.ViaSystem, Body: body}
	m.Quiet = tx.ReadState(from, thread.ID).Unread > 0 // The person has not read those by this.
	tx.Send(m, &board.Addressee{Actor: tx.Actor(to)})
	if !m.Quiet {
		tx.RecordOwnPost(m)
	}
}
