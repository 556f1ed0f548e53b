package main

import (
	"errors"
	"fmt"
	"slices"
)

const (
	growthTarget = 1.5
	growthCalls  = 5 // in a round. Most of them add to the board.
)

// growthCases lists the calls whose cost must not grow with what the board has many of.
var growthCases = []struct {
	name string
	run  func(*bench) error
}{
	{"hands", func(b *bench) error {
		return b.tenfold("a new hand's first call", backlogBoard, func(f *fixture) (step, error) {
			return b.newHands(f, "hand"), nil
		})
	}},
	{"holds", func(b *bench) error {
		return b.tenfold("a refused hold and the next `whoami`", holdBoard, b.claimThenWhoami)
	}},
	{"channels", func(b *bench) error { return b.tenfold("making a channel", channelBoard, b.channelsPastSize) }},
	{"everyone", (*bench).everyoneGrowth},
}

// growth goes on after a case fails, so that the others are still measured.
func (b *bench) growth() (failures error) {
	for _, c := range growthCases {
		if !slices.Contains(b.cases, c.name) || b.ctx.Err() != nil {
			continue
		}
		if err := b.scoped(func() error { return c.run(b) }); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return failures
}

// tenfold compares one client's call on a board with the same call on a board of a tenth the size.
func (b *bench) tenfold(what string, large recipe, prepare func(*fixture) (step, error)) error {
	var cases []*benchCase
	var sizes []int
	for _, r := range []recipe{large.tenth(), large} {
		f, err := b.open(fmt.Sprint("hands-", r.name, "-", r.size), r, nodeOptions{})
		if err != nil {
			return err
		}
		call, err := prepare(f)
		if err != nil {
			return err
		}
		sizes = append(sizes, f.size)
		cases = append(cases, &benchCase{
			name: fmt.Sprint(f.size, " ", r.name), servers: []*process{f.node}, round: repeat(growthCalls, call),
		})
	}
	f, err := b.compare("Time of "+what, cases...)
	if err != nil {
		return err
	}
	b.atMost(fmt.Sprintf("Time of %s, with %d %s ÷ with %d", what, sizes[1], large.name, sizes[0]),
		f[1].p50/f[0].p50, growthTarget)
	return nil
}
