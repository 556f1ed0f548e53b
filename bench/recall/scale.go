package main

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	smallBoard, largeBoard = 100_000, 1_000_000
	fillStep               = 5000
	rounds                 = 41
)

var timedQueries = []string{
	"ticket-4242", "xorg.conf", "ubuntu", "install ubuntu", "the", "how do I install the nvidia driver?",
	"why does my wireless card not work after the upgrade?", "anyone know how to get sound to work in ubuntu",
}

// scale times the same searches on a small board and a large one, alternating between them.
func (b *bench) scale(ctx context.Context, dir string) error {
	lines, err := readIRC(dir)
	if err != nil {
		return err
	}
	small, err := b.filled(ctx, lines, smallBoard)
	if err != nil {
		return err
	}
	large, err := b.filled(ctx, lines, largeBoard)
	if err != nil {
		return err
	}
	fmt.Printf("%-56s %9s %9s %6s\n", "median ms", "100,000", "1,000,000", "ratio")
	for _, question := range timedQueries {
		var took [2][]float64
		for range rounds {
			for i, c := range []*testBoard{small, large} {
				start := time.Now()
				if _, err := c.owner.Search(ctx, wire.SearchQuery{Q: question}); err != nil {
					return err
				}
				took[i] = append(took[i], time.Since(start).Seconds()*1000)
			}
		}
		slices.Sort(took[0])
		slices.Sort(took[1])
		fmt.Printf("%-56s %9.1f %9.1f %6.1f\n", question, took[0][rounds/2], took[1][rounds/2],
			took[1][rounds/2]/took[0][rounds/2])
	}
	return nil
}

// filled makes a board of random lines, one in ten with a ticket number of its
// own. They go straight into the store, since posting is not what is timed.
func (b *bench) filled(ctx context.Context, lines []line, size int) (*testBoard, error) {
	c, err := b.newBoard(ctx)
	if err != nil {
		return nil, err
	}
	first, err := c.post(ctx, "scout", "hello")
	if err != nil {
		return nil, err
	}
	me, err := c.owner.Whoami(ctx, false)
	if err != nil {
		return nil, err
	}
	database, err := db.Open(ctx, db.Options{Dir: b.config.Data, URL: b.config.Database})
	if err != nil {
		return nil, err
	}
	defer database.Close()
	rows := store.New(database, time.Now, slog.Default())
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // Every run gets the same board.
	for done := 0; done < size && err == nil; done += fillStep {
		err = rows.Write(ctx, me.Board.ID, func(tx *store.Tx) error {
			for i := done; i < done+fillStep; i++ {
				m := &store.Message{
					Channel: first.ChannelID,
					Author:  first.FromID,
					Body:    lines[random.IntN(len(lines))].text,
				}
				if i%10 == 0 {
					m.Body += fmt.Sprint(" ticket-", i/10)
				}
				tx.AddMessage(m)
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	_, err = c.search(ctx, "hello") // The first search waits for the index.
	return c, err
}
