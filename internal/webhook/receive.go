package webhook

import (
	"cmp"
	"context"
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
	// Body is called only once the hook is known.
	Body func() ([]byte, error)
}

func errNoHook() error {
	return fault.New(fault.NotFound,
		"No inbound hook has this URL. It may have been removed: ask an admin of the board for a new one.")
}

// Receive keeps a delivery as a note, and posts its summary if the hook has a channel.
func (s *Service) Receive(ctx context.Context, r InboundRequest) (received *wire.Received, err error) {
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
	payload, err := s.readPayload(in, r)
	if err != nil {
		return nil, err
	}
	draft, err := memory.NewNote(payload.Note, new(store.ViaWebhook), []string{"webhook", "webhook:" + in.ID})
	if err != nil {
		return nil, err
	}
	err = s.core.WriteBoard(ctx, in.Board, func(tx *board.Tx) error {
		in, delivery := getInbound(tx, in.ID), deliveryID(r.Header)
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
func (s *Service) readPayload(in *inboundHook, r InboundRequest) (inboundPayload, error) {
	body, err := r.Body()
	if err != nil {
		return inboundPayload{}, err
	}
	if err := in.verify(r.Header, body); err != nil {
		return inboundPayload{}, cmp.Or(s.badSignatures.Take(in.ID+" "+r.Addr, s.core.Now()), err)
	}
	if err := s.received.Take(in.ID, s.core.Now()); err != nil {
		return inboundPayload{}, err
	}
	return parsePayload(r.Header, body, memory.MaxNote)
}
