package webhook

import (
	"net/url"
	"slices"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/wire"
)

// maxHooks bounds a board's webhooks, and its inbound hooks too.
const maxHooks = 50

// Hook is an outbound webhook. Its URL, Token and Secret go to its receiver and nowhere else.
type Hook struct {
	ID, Board, Creator string
	URL, Token, Secret string
	Name, Format       string
	Events             db.List[string]
	Channel, Actor     string
	CreatedAt          int64

	Seq           int64 // the events up to here have their deliveries
	DisabledAt    int64
	DeliveredAt   int64
	FailingAt     int64 // the first failure since the last success
	Failures      int
	Problem       string
	CooldownUntil int64 // nothing is sent to the receiver until then
	LeaseUntil    int64 // a node is sending until then
}

const hookColumns = `id, board, creator, url, token, secret, format, events, channel, actor, created_at,
	seq, disabled_at, delivered_at, failing_at, failures, problem, rest_until, lease_until, name`

// Fields lists the columns' destinations.
func (h *Hook) Fields() []any {
	return []any{
		&h.ID, &h.Board, &h.Creator, &h.URL, &h.Token, &h.Secret, &h.Format, &h.Events, &h.Channel, &h.Actor,
		&h.CreatedAt, &h.Seq, &h.DisabledAt, &h.DeliveredAt, &h.FailingAt, &h.Failures, &h.Problem, &h.CooldownUntil,
		&h.LeaseUntil, &h.Name,
	}
}

// wants reports whether the hook subscribes to an event.
func (h *Hook) wants(event string) bool { return slices.Contains(h.Events, event) }

// forPeople reports whether a person reads the deliveries, and not a program.
func (h *Hook) forPeople() bool { return h.Format != wire.FormatJSON }

// enabled reports whether events are sent to the hook.
func (h *Hook) enabled() bool { return h.DisabledAt == 0 }

// host is the only part of the URL that may be shown.
func (h *Hook) host() string {
	target, err := url.Parse(h.URL)
	if err != nil {
		return ""
	}
	return target.Host
}

// label names the hook in a sentence, after "the".
func (h *Hook) label() string {
	if h.Name != "" {
		return "webhook " + h.Name
	}
	return h.Format + " webhook to " + h.host()
}

// state says how the hook is doing.
func (h *Hook) state() string {
	switch {
	case !h.enabled():
		return wire.WebhookDisabled
	case h.Failures > 0:
		return wire.WebhookFailing
	}
	return wire.WebhookActive
}

// save writes a new or changed hook.
func (h *Hook) save(tx *db.Tx) {
	tx.Exec(`INSERT INTO webhooks (`+hookColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)
		ON CONFLICT (id) DO UPDATE SET seq = $12, disabled_at = $13, delivered_at = $14, failing_at = $15,
			failures = $16, problem = $17, rest_until = $18, lease_until = $19`,
		h.ID, h.Board, h.Creator, h.URL, h.Token, h.Secret, h.Format, h.Events.String(), h.Channel, h.Actor,
		h.CreatedAt, h.Seq, h.DisabledAt, h.DeliveredAt, h.FailingAt, h.Failures, h.Problem, h.CooldownUntil,
		h.LeaseUntil, h.Name)
}

// disable stops a hook. What it had not sent counts as failed, and can be replayed.
func (h *Hook) disable(tx *db.Tx, now int64) {
	h.DisabledAt = now
	tx.Exec(`UPDATE `+pendingTable+` SET state = 'failed', problem = $2 WHERE webhook = $1 AND state = 'pending'`,
		h.ID, "The webhook was disabled before this got through.")
}

// enable resets a hook's failures and starts it at the events after seq.
func (h *Hook) enable(seq int64) {
	h.Seq, h.DisabledAt = seq, 0
	h.resetFailures()
}

func (h *Hook) resetFailures() { h.FailingAt, h.Failures, h.Problem, h.CooldownUntil = 0, 0, "", 0 }

// delete removes a hook and its deliveries.
func (h *Hook) delete(tx *db.Tx) {
	tx.Exec(`DELETE FROM webhook_deliveries WHERE webhook = $1`, h.ID)
	tx.Exec(`DELETE FROM webhooks WHERE id = $1`, h.ID)
}

// getHook returns the board's hook with this id, or nil.
func getHook(tx *board.Tx, id string) *Hook {
	return db.One[Hook](tx.DB, `SELECT `+hookColumns+` FROM webhooks WHERE id = $1 AND board = $2`, id, tx.BoardID)
}

// listHooks returns a board's hooks, oldest first.
func listHooks(tx *board.Tx) []*Hook {
	return db.All[Hook](tx.DB, `SELECT `+hookColumns+` FROM webhooks WHERE board = $1 ORDER BY created_at, id`,
		tx.BoardID)
}

// boardsOfEnabled gives the board of every hook that is enabled, by the hook's id.
func boardsOfEnabled(tx *db.Tx) map[string]string {
	boards := map[string]string{}
	var id, board string
	tx.Each([]any{&id, &board}, func() { boards[id] = board }, `SELECT id, board FROM webhooks WHERE disabled_at = 0`)
	return boards
}
