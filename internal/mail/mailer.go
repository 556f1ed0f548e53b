// Package mail sends a board's emails (sign-in links, invitations and changes
// of address) through an SMTP server.
package mail

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/textproto"
	"os"
	"sync"
	"time"

	gomail "github.com/wneessen/go-mail"

	"aboard/internal/account"
	"aboard/internal/wire"
)

const (
	queueSize   = 256
	workerCount = 4
	// closeTimeout is how long Close waits for emails that are still being sent.
	closeTimeout = 3 * time.Second
)

// Mailer sends emails in the background, so that response times do not reveal whether an address is known.
type Mailer struct {
	relay *relay
	log   *slog.Logger
	// retryDelays are the delays between attempts. Their sum is well under a link's lifetime.
	retryDelays []time.Duration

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
	m := &Mailer{
		relay:       relay,
		log:         log,
		retryDelays: []time.Duration{2 * time.Second, 15 * time.Second, time.Minute},
		queue:       make(chan account.Email, queueSize),
		closing:     make(chan struct{}),
		abort:       abort,
	}
	for range workerCount {
		m.workers.Go(func() { m.work(ctx) })
	}
	return m, nil
}

// Send queues an email and returns at once. A failure is logged, without the link.
func (m *Mailer) Send(email account.Email) {
	select {
	case m.queue <- email:
	default:
		m.log.Error("mail not sent: too many emails are waiting", "to", email.To)
		email.Report(wire.InvitationFailed, "Too many emails were waiting.")
	}
}

// Close sends what is queued, for a few seconds at most, and stops.
func (m *Mailer) Close() {
	defer m.abort()
	close(m.closing)
	done := make(chan struct{})
	go func() {
		m.workers.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(closeTimeout):
		m.log.Error("mail not sent: the SMTP server was too slow at shutdown")
	}
}

func (m *Mailer) work(ctx context.Context) {
	for {
		var email account.Email
		select {
		case email = <-m.queue:
		case <-m.closing:
			select {
			case email = <-m.queue:
			default:
				return
			}
		}
		if err := m.deliver(ctx, email); err != nil {
			m.log.Error("mail not sent; `aboard admin link` prints a sign-in link", "to", email.To, "err", err)
			email.Report(wire.InvitationFailed, reason(err))
		} else {
			email.Report(wire.InvitationSent, "")
		}
	}
}

// replyCode returns the code with which the server refused, at any step from its greeting on, or 0.
func replyCode(err error) int {
	if sendErr, ok := errors.AsType[*gomail.SendError](err); ok && sendErr.ErrorCode() > 0 {
		return sendErr.ErrorCode()
	}
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return reply.Code
	}
	return 0
}

// reason describes a failure without quoting the server, whose text may repeat the email or the login.
func reason(err error) string {
	switch code := replyCode(err); code {
	case 0:
		return "The mail server could not be reached, or refused the login. The server's log says which."
	case 530, 534, 535, 538:
		return fmt.Sprintf("The mail server refused the login, with code %d.", code)
	default:
		return fmt.Sprintf("The mail server refused it, with code %d.", code)
	}
}

func (m *Mailer) deliver(ctx context.Context, email account.Email) error {
	message, err := compose(m.relay.from, email)
	if err != nil {
		return err
	}
	machine, _ := os.Hostname() // The greeting can do without it.
	client, err := m.relay.client(greeting(email.Link, machine))
	if err != nil {
		return err
	}
	for try := 0; ; try++ {
		err := client.DialAndSendWithContext(ctx, message)
		if err == nil || message.IsDelivered() {
			return nil
		}
		permanent := replyCode(err) >= 500
		if permanent || try == len(m.retryDelays) {
			return err
		}
		m.log.Warn("mail delayed", "to", email.To, "err", err)
		select {
		case <-time.After(m.retryDelays[try]):
		case <-m.closing:
			return err
		}
	}
}
