package db

import (
	"context"
	"fmt"
	"hash/fnv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// maxPayload stays under PostgreSQL's limit of 8,000 bytes a notification.
	maxPayload = 7000
	// idleCheck is how long a listener waits before it checks that it is still connected.
	idleCheck = 5 * time.Second
	// pingTimeout is how long the server has to answer that check before it counts as unresponsive.
	pingTimeout = 10 * time.Second
	redial      = 250 * time.Millisecond
)

// channel is one for each schema, and short whatever the schema is called.
func (e *postgres) channel() string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(e.schema))
	return fmt.Sprintf("aboard_%x", hash.Sum64())
}

// payloads packs signals into notifications: the sender, then one signal a line.
func (e *postgres) payloads(signals []string) []string {
	var payloads []string
	for len(signals) > 0 {
		payload := []byte(e.node)
		for len(signals) > 0 && len(payload) < maxPayload {
			payload = append(append(payload, '\n'), signals[0]...)
			signals = signals[1:]
		}
		payloads = append(payloads, string(payload))
	}
	return payloads
}

func (e *postgres) listen(ctx context.Context, notify func(string)) {
	for ctx.Err() == nil {
		conn, err := pgx.ConnectConfig(ctx, e.readers.Config().ConnConfig)
		if e.watchdog.observe(err); err == nil {
			e.watchdog.observe(e.relay(ctx, conn, notify))
			_ = conn.Close(ctx)
		}
		select {
		case <-ctx.Done():
		case <-time.After(redial):
		}
	}
}

// relay passes other nodes' signals on until the connection fails.
func (e *postgres) relay(ctx context.Context, conn *pgx.Conn, notify func(string)) error {
	// Listening again changes nothing, so the same statement checks that the server is there.
	subscribe := func() error {
		ctx, cancel := context.WithTimeout(ctx, pingTimeout)
		defer cancel()
		_, err := conn.Exec(ctx, "LISTEN "+e.channel())
		return err
	}
	if err := subscribe(); err != nil {
		return err
	}
	notify(Missed)
	for {
		idle, cancel := context.WithTimeout(ctx, idleCheck)
		notice, err := conn.WaitForNotification(idle)
		cancel()
		if err != nil {
			if err := subscribe(); err != nil {
				return err
			}
			continue
		}
		if sender, signals, _ := strings.Cut(notice.Payload, "\n"); sender != e.node {
			for signal := range strings.SplitSeq(signals, "\n") {
				notify(signal)
			}
		}
	}
}
