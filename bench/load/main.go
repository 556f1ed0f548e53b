// Command load measures aboard beside its peers, all as processes on loopback.
// bench/README.md has the method and the results.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// row is one benchmark that -rows can select. Whatever it starts is stopped when it returns.
type row struct {
	name string
	run  func(*bench) error
}

var rows = []row{
	{"post", (*bench).posts},
	{"postgres", (*bench).postgres},
	{"quiet", (*bench).quiet},
	{"delivery", (*bench).delivery},
	{"streams", (*bench).idleStreams},
	{"history", (*bench).history},
	{"search", (*bench).search},
	{"hook", (*bench).hook},
	{"idle", (*bench).idleServer},
	{"bystander", (*bench).bystander},
	{"hands", (*bench).growth},
	{"webhooks", (*bench).webhooks},
	{"stalled", (*bench).stalled},
}

type settings struct {
	rounds            int
	round             time.Duration
	messages, streams int
	shrink            int
	cases             []string

	aboard, ntfy, nats            string
	database, irc, cache, profile string
}

type bench struct {
	settings
	ctx      context.Context
	dir      string
	corpus   *corpus
	results  []result
	cleanups []func()
	fixtures map[string]*fixture
}

func main() {
	if role := os.Getenv(roleVariable); role != "" {
		os.Exit(runRole(role))
	}
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	cache, _ := os.UserCacheDir()
	var s settings
	picked := flag.String("rows", strings.Join(names, ","), "the `rows` to run")
	cases := flag.String("cases", strings.Join(caseNames(), ","), "the `cases` to run in the bystander and hands rows")
	flag.IntVar(&s.rounds, "rounds", 5, "rounds for each server, after one to warm up")
	flag.DurationVar(&s.round, "round", 2*time.Second, "length of a round")
	flag.IntVar(&s.messages, "messages", 1_000_000, "messages on the largest board")
	flag.IntVar(&s.streams, "streams", 10_000, "idle streams; a tenth as many take deliveries")
	flag.IntVar(&s.shrink, "shrink", 1, "divides the size of the boards in the bystander and hands rows")
	flag.StringVar(&s.aboard, "aboard", "", "the aboard `program` (default: build this checkout's)")
	flag.StringVar(&s.ntfy, "ntfy", "ntfy", "the ntfy `program`")
	flag.StringVar(&s.nats, "nats", "nats-server", "the NATS `program`, left out if it is not installed")
	flag.StringVar(&s.database, "database", "", "a PostgreSQL `URL`, in which schemas are made and dropped")
	flag.StringVar(&s.irc, "irc", "",
		"a `directory` of Ubuntu IRC logs (*.raw.txt) to take text from (default: made-up words)")
	flag.StringVar(&s.cache, "cache", filepath.Join(cache, "aboard-bench"),
		"`directory` that keeps the large boards between runs")
	flag.StringVar(&s.profile, "profile", "", "`directory` to get a CPU profile of each aboard server")
	flag.Parse()

	chosen := splitList(*picked)
	s.cases = splitList(*cases)
	err := s.check(chosen, names)
	if err == nil {
		err = run(s, chosen)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func splitList(list string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
}

func (s settings) check(chosen, names []string) error {
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no row %q; -rows takes %s", name, strings.Join(names, ", "))
		}
	}
	for _, name := range s.cases {
		if !slices.Contains(caseNames(), name) {
			return fmt.Errorf("there is no case %q; -cases takes %s", name, strings.Join(caseNames(), ", "))
		}
	}
	if s.shrink < 1 || s.shrink > 25 {
		return errors.New("-shrink is from 1 to 25")
	}
	if len(chosen) == 0 || flag.NArg() > 0 {
		return errors.New("name the rows as in -rows post,quiet")
	}
	if s.aboard != "" && s.profile != "" {
		return errors.New("-profile runs the server that is built into the benchmark, so it cannot take -aboard")
	}
	if s.rounds < 1 || s.rounds > 100 || s.round <= 0 || s.streams < 10 || s.messages < 10_000 {
		return errors.New(
			"-rounds is from 1 to 100, -round more than 0, -streams at least 10 and -messages at least 10000")
	}
	return nil
}

// run continues after a row fails, so that one missing peer does not prevent the other measurements.
func run(s settings, chosen []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b := &bench{settings: s, ctx: ctx, fixtures: map[string]*fixture{}}
	if b.corpus, err = readCorpus(s.irc); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "aboard-load-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if strings.ContainsRune(b.aboard, filepath.Separator) { // The hook runs in another directory.
		if b.aboard, err = filepath.Abs(b.aboard); err != nil {
			return err
		}
	}
	if b.aboard == "" {
		b.aboard = filepath.Join(b.dir, "aboard")
		out, err := exec.CommandContext(ctx, "go", "build", "-o", b.aboard, "aboard/cmd/aboard").CombinedOutput()
		if err != nil {
			return fmt.Errorf("build aboard: %w\n%s", err, out)
		}
	}
	fmt.Printf("%s %s/%s, %d cores, %d rounds of %s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH,
		runtime.NumCPU(), b.rounds, b.round)
	for _, r := range rows {
		if !slices.Contains(chosen, r.name) || ctx.Err() != nil {
			continue
		}
		if failure := r.run(b); failure != nil {
			fmt.Printf("\n%s failed: %v\n", r.name, failure)
			err = errors.Join(err, fmt.Errorf("the %s row failed", r.name))
		}
		b.runCleanups()
	}
	b.printResults()
	return errors.Join(err, ctx.Err())
}

// cleanup registers a function to run when the row ends.
func (b *bench) cleanup(step func()) { b.cleanups = append(b.cleanups, step) }

func (b *bench) runCleanups() {
	for _, step := range slices.Backward(b.cleanups) {
		step()
	}
	b.cleanups = nil
}

// scoped runs one part of a row, and then the cleanups that it registered.
func (b *bench) scoped(part func() error) error {
	outer := b.cleanups
	b.cleanups = nil
	err := part()
	b.runCleanups()
	b.cleanups = outer
	return err
}

func (b *bench) sleep(d time.Duration) error {
	select {
	case <-b.ctx.Done():
		return b.ctx.Err()
	case <-time.After(d):
		return nil
	}
}
