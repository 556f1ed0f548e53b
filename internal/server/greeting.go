package server

import (
	"fmt"
	"os/user"
	"strings"

	"aboard/internal/account"
	"aboard/internal/handle"
)

const firstGreeting = `Your board is ready at %[1]s, and you are @%[2]s.

Sign in (the link works once, for 15 minutes; "aboard admin link" prints another):

  %[3]s

Then connect an agent, from its repository:

  aboard setup claude --url %[1]s

Only where nobody is there to approve that, as in CI, add --key with the boarding key (shown only now):

  %[4]s

`

// printGreeting prints the start-up message in one write, so that a program that reads the console never sees half
// of it.
func (s *Server) printGreeting(firstBoard *account.FirstBoard) {
	if firstBoard == nil || s.QuietStart {
		fmt.Fprintf(s.Console, "Your board is ready at %s (\"aboard admin link\" prints a sign-in link).\n", s.URL())
		return
	}
	fmt.Fprintf(s.Console, firstGreeting, s.URL(), firstBoard.Handle, firstBoard.Link, firstBoard.Key)
}

// ownerHandle is the handle that was given, or else one made from the login name.
func (s settings) ownerHandle() string {
	if s.Handle != "" {
		return s.Handle
	}
	if login, err := user.Current(); err == nil {
		// On Windows the name comes after its domain.
		name := login.Username[strings.LastIndex(login.Username, `\`)+1:]
		if valid, err := handle.Actor(handle.Slug(name)); err == nil {
			return valid
		}
	}
	return "captain"
}
