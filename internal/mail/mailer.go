// Package mail sends a board's emails (sign-in links, invitations and changes
// of address) through an SMTP server.
package mail

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	gomail "github.com/wneessen/go-mail"

	"aboard/internal/account"
	"aboard/internal/wire"
)

const (
	backlog = 256
	senders = 4
	// grace is how long Close lets emails that are on their way finish.
	grace = 3 * time.Second
)

// Mailer sends emails in the background, so that the time an answer takes
// does not tell a known address from an unknown one.
type Mailer struct {
	relay *relay
	log   *slog.Logger
	// pauses are the waits between tries, well inside the life of a link.
	pauses []time.Duration

	queue   chan account.Email
	closing chan struct{}
	abort   context.CancelFunc
	workers sync.WaitGroup
}

// New starts a mailer for an smtp:// or smtps:// URL. It does not dial until
// there is an email.
func New(address string, log *slog.Logger) (*Mailer, error) {
	relay, err := parseRelay(address)
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancel(context.Background())
	c := &Mailer{
		relay:   relay,
		log:     log,
		pauses:  []time.Duration{2 * time.Second, 15 * time.Second, time.Minute},
		queue:   make(chan account.Email, backlog),
		closing: make(chan struct{}),
		abort:   abort,
	}
	for range senders {
		c.workers.Go(func() { c.work(ctx) })
	}
	return c, nil
}

// Send queues an email and returns at once. A failure is logged, without the link.
func (c *Mailer) Send(email account.Email) {
	select {
	case c.queue <- email:
	default:
		c.log.Error("mail not sent: too many emails are waiting", "to", email.To)
		email.Report(wire.LetterFailed, "Too many emails were waiting.")
	}
}

// Close sends what is queued, for a few seconds at most, and stops.
func (c *Mailer) Close() {
	defer c.abort()
	close(c.closing)
	done := make(chan struct{})
	go func() {
		c.workers.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(grace):
		c.log.Error("mail not sent: the SMTP server was too slow at shutdown")
	}
}

func (c *Mailer) work(ctx context.Context) {
	for {
		var email account.Email
		select {
		case email = <-c.queue:
		case <-c.closing:
			select {
			case email = <-c.queue:
			default:
				return
			}
		}
		if err := c.deliver(ctx, email); err != nil {
			c.log.Error("mail not sent; `aboard admin link` prints a sign-in link", "to", email.To, "err", err)
			email.Report(wire.LetterFailed, reason(err))
		} else {
			email.Report(wire.LetterSent, "")
		}
	}
}

// reason is in this program's words, since a server's may repeat the email or the login.
func reason(err error) string {
	if refusal, ok := errors.AsType[*gomail.SendError](err); ok && refusal.ErrorCode() > 0 {
		return fmt.Sprintf("The mail server refused it, with code %d.", refusal.ErrorCode())
	}
	return "The mail server could not be reached, or refused the login. The server's log says which."
}

func (c *Mailer) deliver(ctx context.Context, email account.Email) error {
	message, err := compose(c.relay.from, email)
	if err != nil {
		return err
	}
	for try := 0; ; try++ {
		err := c.relay.client.DialAndSendWithContext(ctx, message)
		if err == nil || message.IsDelivered() {
			return nil
		}
		refusal, ok := errors.AsType[*gomail.SendError](err)
		permanent := ok && refusal.ErrorCode() >= 500
		if permanent || try == len(c.pauses) {
			return err
		}
		c.log.Warn("mail delayed", "to", email.To, "err", err)
		select {
		case <-time.After(c.pauses[try]):
		case <-c.closing:
			return err
		}
	}
}
