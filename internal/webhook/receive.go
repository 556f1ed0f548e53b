package webhook

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/memory"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// InboundRequest is a delivery to an inbound hook.
type InboundRequest struct {
	Credential string // from the URL
	Addr       string // the sender's IP address
	Header     http.Header
	Body       io.Reader // read only once the hook is known
	Length     int64     // of the body, or -1 if the sender did not say
}

func errNoHook() error {
	return fault.New(fault.NotFound,
		"No inbound hook has this URL. It may have been removed: ask an admin of the board for a new one.")
}

// Receive keeps a delivery as a note, and posts its summary if the hook has a channel.
func (s *Service) Receive(ctx context.Context, r InboundRequest) (received *wire.Received, err error) {
	ctx = context.WithoutCancel(ctx) // GitHub hangs up after 10 seconds, and does not retry.
	var in *inboundHook
	err = s.core.Store.DB.Read(ctx, func(tx *db.Tx) error {
		in = inboundByCredential(tx, r.Credential)
		if in == nil {
			return errNoHook()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	payload, delivery, err := s.readPayload(ctx, in, r)
	if err != nil {
		return nil, err
	}
	draft, err := memory.NewNote(payload.Note, new(store.ViaWebhook), []string{"webhook", "webhook:" + in.ID})
	if err != nil {
		return nil, err
	}
	err = s.core.WriteBoard(ctx, in.Board, func(tx *board.Tx) error {
		in := getInbound(tx, in.ID)
		if in == nil {
			return errNoHook()
		}
		if earlier := in.noteFor(tx.DB, delivery); earlier != "" {
			received = &wire.Received{OK: true, Note: earlier, Duplicate: true}
			return nil
		}
		note := s.memories.AddNote(tx, draft, in.Creator, store.ViaWebhook)
		in.recordDelivery(tx.DB, delivery, note.ID, tx.Now)
		if in.Channel != "" && !tx.Channel(in.Channel).Archived() {
			tx.Send(&store.Message{
				Channel: in.Channel, Author: in.Creator, Via: store.ViaWebhook, Source: in.Name, Body: payload.Summary,
			})
		}
		received = &wire.Received{OK: true, Note: note.ID}
		return nil
	})
	return received, err
}

// readPayload verifies and parses a request. Forgeries are counted by their
// address and not against the hook, so that they cannot crowd out its real sender.
func (s *Service) readPayload(
	ctx context.Context, in *inboundHook, r InboundRequest,
) (p inboundPayload, delivery string, err error) {
	body, release, err := s.bodies.read(ctx, r.Body, r.Length)
	if err != nil {
		return p, "", err
	}
	defer release()
	if err := in.verify(r.Header, body, s.core.Now()); err != nil {
		return p, "", cmp.Or(s.badSignatures.Take(in.ID+" "+r.Addr, s.core.Now()), err)
	}
	if err := s.admit(in, r.Header, body); err != nil {
		return p, "", err
	}
	p, err = parsePayload(r.Header, body, memory.MaxNote)
	return p, deliveryID(r.Header, body), err
}

// admit counts a delivery against its hook's limit: once, and once more for each MiB. Failed builds have
// an allowance of their own beyond that, so that a flood of lesser news cannot crowd them out.
func (s *Service) admit(in *inboundHook, header http.Header, body []byte) error {
	now, mebibytes := s.core.Now(), len(body)>>20
	refusal := s.received.TakeN(in.ID, now, 1+mebibytes)
	if refusal == nil {
		return nil
	}
	// A large body is counted before it is searched, since the search is what it costs.
	if s.failedBuilds.TakeN(in.ID, now, mebibytes) == nil && reportsFailure(header, body) &&
		s.failedBuilds.Take(in.ID, now) == nil {
		return nil
	}
	return refusal
}
