package server

import (
	"fmt"
	"sync"

	"aboard/internal/account"
	"aboard/internal/mail"
	"aboard/internal/wire"
)

// mailer returns what delivers the board's emails: the SMTP server, or with none, the console.
func (s *Server) mailer() (func(account.Email), error) {
	if s.SMTP == "" {
		var console sync.Mutex
		return func(email account.Email) {
			console.Lock()
			fmt.Fprintf(s.Console, "Sign-in link for %s: %s\n", email.To, email.Link)
			console.Unlock()
			email.Report(wire.InvitationPrinted, "")
		}, nil
	}
	mailer, err := mail.New(s.SMTP, s.Log)
	if err != nil {
		return nil, fmt.Errorf("--smtp: %w", err)
	}
	s.onClose(func() error {
		mailer.Close()
		return nil
	})
	return mailer.Send, nil
}
