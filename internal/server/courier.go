package server

import (
	"fmt"
	"sync"

	"aboard/internal/board"
	"aboard/internal/mail"
	"aboard/internal/wire"
)

// courier returns what delivers the board's letters: the SMTP server, or with none, the console.
func (s *Server) courier() (func(board.Letter), error) {
	if s.SMTP == "" {
		var console sync.Mutex
		return func(letter board.Letter) {
			console.Lock()
			fmt.Fprintf(s.Console, "Sign-in link for %s: %s\n", letter.To, letter.Link)
			console.Unlock()
			letter.Fared(wire.LetterPrinted, "")
		}, nil
	}
	courier, err := mail.New(s.SMTP, s.Log)
	if err != nil {
		return nil, fmt.Errorf("--smtp: %w", err)
	}
	s.onClose(func() error {
		courier.Close()
		return nil
	})
	return courier.Send, nil
}
