// Replay plays days of real chat through a board's API, each speaker an agent,
// and checks that every line comes back whole and every tag reaches its agent once.
//
//	go run ./bench/replay -data DIR
//
// DIR holds NAME.raw.txt logs, each with its NAME.annotation.txt of reply links,
// from the Ubuntu IRC disentanglement corpus (Kummerfeld et al., 2019; CC BY 4.0).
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
	"path/filepath"
	"strings"
	"text/tabwriter"

	"aboard/internal/client"
	"aboard/internal/server"
)

func main() {
	data := flag.String("data", "", "the directory of *.raw.txt logs and their *.annotation.txt links")
	database := flag.String("database", "", "a PostgreSQL URL; a temporary SQLite store by default")
	flag.Parse()
	if *data == "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), *data, *database, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, data, database string, out io.Writer) (err error) {
	logs, err := filepath.Glob(filepath.Join(data, "*.raw.txt"))
	if err != nil || len(logs) == 0 {
		return fmt.Errorf("%s holds no *.raw.txt log", data)
	}
	dir, err := os.MkdirTemp("", "aboard-replay")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	config := server.Config{
		Data: dir, Database: database, Listen: "127.0.0.1:0", Handle: owner, Console: io.Discard,
		Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	running, err := server.Start(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.Close()) }()

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(name string, t counts) {
		_, _ = fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n",
			name, t.agents, t.lines, t.read, t.streamed, t.tags, t.reached, t.replies, t.cited, t.stray, t.loops)
	}
	_, _ = fmt.Fprintln(table,
		"day\tagents\tlines\tread\tstreamed\ttags\treached\treplies\tcited\tstray\tloop warnings")
	var total counts
	for _, log := range logs {
		name := strings.TrimSuffix(log, ".raw.txt")
		t, err := replayFile(ctx, config, running.URL(), name)
		if err != nil {
			return fmt.Errorf("%s: %w", log, err)
		}
		row(filepath.Base(name), t)
		total.add(t)
	}
	row("all", total)
	if err := table.Flush(); err != nil {
		return err
	}
	if !total.consistent() {
		return errors.New("what came back is not what was sent")
	}
	return nil
}

// replayFile plays one log on a board of its own.
func replayFile(ctx context.Context, config server.Config, url, name string) (counts, error) {
	log, err := os.ReadFile(name + ".raw.txt")
	if err != nil {
		return counts{}, err
	}
	links, err := os.ReadFile(name + ".annotation.txt")
	if err != nil {
		return counts{}, err
	}
	config.Email = rand.Text() + "@replay.test"
	link, err := server.Link(ctx, config)
	if err != nil {
		return counts{}, err
	}
	_, code, _ := strings.Cut(link, "#code=")
	in, err := client.New(url, "").Verify(ctx, code)
	if err != nil {
		return counts{}, err
	}
	return replay(ctx, client.New(url, in.Session), parse(string(log), string(links)))
}
