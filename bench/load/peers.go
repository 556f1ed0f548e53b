package main

import (
	"bytes"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// httpPosters send the bodies that agents would, each to a topic of its own.
func (b *bench) httpPosters(name string, server *process, want string) *benchCase {
	var steps []step
	for i := range clients {
		raw, route, write := b.newRawClient(server), fmt.Sprint("POST /project", i), b.corpus.writer(i, "agent")
		steps = append(steps, func() (time.Duration, error) { return raw.call(route, []byte(write()), want) })
	}
	return &benchCase{name: name, servers: []*process{server}, round: b.closedLoop(steps...)}
}

func (b *bench) barePosters() (*benchCase, error) {
	server, err := b.startBare()
	if err != nil {
		return nil, err
	}
	return b.httpPosters("bare net/http", server, bareAnswer), nil
}

func (b *bench) ntfyPosters() (*benchCase, error) {
	server, err := b.startNtfy()
	if err != nil {
		return nil, err
	}
	c, raw := b.httpPosters("ntfy", server, `"event":"message"`), b.newRawClient(server)
	c.verify = func(total int) error {
		stored := 0
		for i := range clients {
			_, err := raw.call(fmt.Sprintf("GET /project%d/json?poll=1&since=all", i), nil, `"event":"message"`)
			if err != nil {
				return err
			}
			stored += bytes.Count(raw.answer.Bytes(), []byte("\n"))
		}
		return sameCount(total, stored)
	}
	return c, nil
}

func (b *bench) natsPosters() (*benchCase, error) {
	server, err := b.startNATS()
	if err != nil {
		return nil, err
	}
	var steps []step
	var js jetstream.JetStream
	for i := range clients {
		conn, err := nats.Connect("nats://"+server.addr, nats.Timeout(timeout))
		if err != nil {
			return nil, err
		}
		b.cleanup(conn.Close)
		if js, err = jetstream.New(conn); err != nil {
			return nil, err
		}
		own, subject, write := js, fmt.Sprint("project.", i), b.corpus.writer(i, "agent")
		steps = append(steps, func() (time.Duration, error) {
			began := time.Now()
			_, err := own.Publish(b.ctx, subject, []byte(write()))
			return time.Since(began), err
		})
	}
	stream, err := js.CreateStream(b.ctx, jetstream.StreamConfig{
		Name: "board", Subjects: []string{"project.*"}, Storage: jetstream.FileStorage,
	})
	if err != nil {
		return nil, err
	}
	c := &benchCase{name: "NATS JetStream", servers: []*process{server}, round: b.closedLoop(steps...)}
	c.verify = func(total int) error {
		info, err := stream.Info(b.ctx)
		if err != nil {
			return err
		}
		return sameCount(total, int(info.State.Msgs))
	}
	return c, nil
}

func sameCount(sent, stored int) error {
	if sent != stored {
		return fmt.Errorf("%d posts were answered, but %d stored", sent, stored)
	}
	return nil
}
