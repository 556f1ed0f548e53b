// Command recall measures how well search finds things, through the API of a
// server that it starts. bench/README.md has the method and the results.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"aboard/internal/client"
	"aboard/internal/handle"
	"aboard/internal/server"
	"aboard/internal/wire"
)

// top is the 10 of recall@10.
const top = 10

func main() {
	locomo := flag.String("locomo", "", "a LoCoMo JSON `file`: measure recall for the transcript and for facts")
	irc := flag.String("irc", "", "a `directory` of Ubuntu IRC logs (*.raw.txt): measure exact finds in a busy channel")
	scale := flag.Bool("scale", false, "with -irc, time searches at 100,000 and 1,000,000 messages instead")
	database := flag.String("database", "", "a PostgreSQL `URL` to add boards to, in place of a temporary SQLite file")
	flag.Parse()
	if *irc == "" && (*locomo == "" || *scale) {
		flag.Usage()
		os.Exit(2)
	}
	err := withServer(*database, func(ctx context.Context, b *bench) error {
		if *scale {
			return b.scale(ctx, *irc)
		}
		if *locomo != "" {
			if err := b.locomo(ctx, *locomo); err != nil {
				return err
			}
		}
		if *irc != "" {
			return b.irc(ctx, *irc)
		}
		return nil
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, "recall:", err)
		os.Exit(1)
	}
}

type bench struct{ config server.Config }

func withServer(database string, run func(context.Context, *bench) error) error {
	dir, err := os.MkdirTemp("", "aboard-recall-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx := context.Background()
	config := server.Config{
		Data:     dir,
		Database: database,
		Listen:   "127.0.0.1:0",
		Handle:   "owner",
		Console:  io.Discard,
		Log:      slog.New(slog.DiscardHandler),
	}
	running, err := server.Start(ctx, config)
	if err != nil {
		return err
	}
	config.URL = running.URL()
	return errors.Join(run(ctx, &bench{config}), running.Close())
}

// testBoard is a fresh board, on which each speaker becomes an agent.
type testBoard struct {
	owner  *client.Client
	agents map[string]*client.Client
}

func (b *bench) newBoard(ctx context.Context) (*testBoard, error) {
	config := b.config
	config.Email = strings.ToLower(rand.Text()) + "@example.test"
	link, err := server.Link(ctx, config)
	if err != nil {
		return nil, err
	}
	_, code, _ := strings.Cut(link, "#code=")
	signedIn, err := client.New(config.URL, "").Verify(ctx, code)
	if err != nil {
		return nil, err
	}
	return &testBoard{owner: client.New(config.URL, signedIn.Session), agents: map[string]*client.Client{}}, nil
}

func (c *testBoard) agent(ctx context.Context, speaker string) (*client.Client, error) {
	name := handle.Slug(speaker)
	if _, err := handle.Actor(name); err != nil || name == "owner" {
		name = strings.TrimSuffix("speaker-"+name, "-")
	}
	if c.agents[name] == nil {
		boarded, err := c.owner.BoardAgent(ctx, wire.NewAgent{Handle: name})
		if err != nil {
			return nil, err
		}
		c.agents[name] = client.New(c.owner.URL, boarded.Token)
		c.agents[name].SinceOff = true
	}
	return c.agents[name], nil
}

func (c *testBoard) post(ctx context.Context, speaker, text string) (wire.Message, error) {
	agent, err := c.agent(ctx, speaker)
	if err != nil {
		return wire.Message{}, err
	}
	posted, err := agent.Post(ctx, "general", wire.Post{Body: text, AllowSecret: true})
	if err != nil {
		return wire.Message{}, err
	}
	return posted.Message, nil
}

func (c *testBoard) search(ctx context.Context, question string) ([]wire.Message, error) {
	found, err := c.owner.Search(ctx, wire.SearchQuery{Q: question, Channel: "general", Limit: new(top)})
	if err != nil {
		return nil, err
	}
	return found.Messages, nil
}

// mean is a running average of fractions.
type mean struct{ sum, count float64 }

func (t *mean) add(fraction float64) { t.sum, t.count = t.sum+fraction, t.count+1 }

func (t *mean) check(ok bool) {
	if t.count++; ok {
		t.sum++
	}
}

func (t *mean) String() string { return fmt.Sprintf("%5.1f%% of %.0f", 100*t.sum/t.count, t.count) }
