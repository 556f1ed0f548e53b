package main

import (
	"fmt"
	"time"
)

// channelBoard has nine tenths of its channels. The rest are left for a case to make.
var channelBoard = recipe{name: "channels", size: 5000, fill: func(b *bench, f *fixture) (err error) {
	if f.crew, err = b.addAgents(f.node, f.owner, 1); err != nil {
		return err
	}
	_, err = repeat(f.size-lastChannels(f), b.newChannels(f, "early"))()
	return err
}}

func lastChannels(f *fixture) int { return f.size / 10 }

// newChannels returns a step that makes another channel by posting in it. The server checks each name for near ones.
func (b *bench) newChannels(f *fixture, prefix string) step {
	raw, n := b.newRawClient(f.node, f.crew[0].headers()...), 0
	return func() (time.Duration, error) {
		n++
		route := fmt.Sprintf("POST /v1/channels/%s-task-%d/messages", prefix, n)
		return raw.call(route, []byte(`{"body":"Starting on this."}`), `"createdChannel":true`)
	}
}

// makeLastChannels goes on until the board has them all, or the time is up.
func (b *bench) makeLastChannels(f *fixture, heavy *heavyCaller) error {
	create := b.newChannels(f, "late")
	for heavy.running() && int(heavy.done.Load()) < lastChannels(f) {
		if err := heavy.try(create); err != nil {
			return err
		}
	}
	return nil
}

// channelsPastSize fills the board, and returns a step that makes further channels.
func (b *bench) channelsPastSize(f *fixture) (step, error) {
	create := b.newChannels(f, "late")
	_, err := repeat(lastChannels(f), create)()
	return create, err
}
