package main

import (
	"fmt"
	"time"
)

// pingPeriod is how often aboard pings a stream. Idle CPU has to be measured over at least one period.
const pingPeriod = 15 * time.Second

func (b *bench) idleStreams() error {
	fmt.Printf("\n%-44s %9s %9s %12s\n", fmt.Sprint(b.streams, " idle streams"), "open in s", "KB each", "% of a core")
	if _, _, err := b.holdStreams("ntfy", b.ntfyStreams); err != nil {
		return err
	}
	b.runCleanups() // Both at once would need twice the file descriptors.
	kb, share, err := b.holdStreams("aboard", b.aboardStreams)
	if err != nil {
		return err
	}
	b.atMost(fmt.Sprintf("KB for each of %d idle streams", b.streams), kb, 40)
	b.atMost("Their CPU, in % of a core", share, 2)
	return nil
}

func (b *bench) holdStreams(name string, start streamSetup) (kb, share float64, err error) {
	set, open, err := start("streams", b.streams)
	if err != nil {
		return 0, 0, err
	}
	empty, err := set.server.resident()
	if err != nil {
		return 0, 0, err
	}
	began := time.Now()
	if err := open(); err != nil {
		return 0, 0, err
	}
	opening := time.Since(began)
	// Let the presence events for the new streams finish.
	if err := b.sleep(pingPeriod / 2); err != nil {
		return 0, 0, err
	}
	full, share, err := b.measureIdle(set.server, pingPeriod)
	if err != nil {
		return 0, 0, err
	}
	if _, err := b.deliver(set, marker); err != nil {
		return 0, 0, err
	}
	kb = (full - empty) / 1e3 / float64(b.streams)
	fmt.Printf("  %-42s %9.1f %9.1f %12.2f\n", name, opening.Seconds(), kb, share)
	return kb, share, nil
}

// measureIdle leaves a server idle for span. It returns the resident bytes at the end, and the CPU used as a percentage
// of one core.
func (b *bench) measureIdle(p *process, span time.Duration) (resident, share float64, err error) {
	before, err := cpuTime(p)
	if err != nil {
		return 0, 0, err
	}
	if err := b.sleep(span); err != nil {
		return 0, 0, err
	}
	after, err := cpuTime(p)
	if err != nil {
		return 0, 0, err
	}
	resident, err = p.resident()
	return resident, 100 * (after - before).Seconds() / span.Seconds(), err
}

func (b *bench) idleServer() error {
	crew, err := b.startWithAgents("idle", clients)
	if err != nil {
		return err
	}
	resident, share, err := b.measureIdle(crew[0].node, 5*time.Second)
	if err != nil {
		return err
	}
	fmt.Printf("\nAn idle server with %d agents: %.1f MB resident, %.2f%% of a core\n", clients, resident/1e6, share)
	b.atMost("MB resident of an idle server", resident/1e6, 60)
	return nil
}
