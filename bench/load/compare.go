package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// step does one operation, and returns its measured duration.
type step func() (time.Duration, error)

// benchCase is one server doing one kind of work.
type benchCase struct {
	name    string
	servers []*process
	// round runs one round, and returns the duration of each operation.
	round func() ([]time.Duration, error)
	// verify, if set, runs untimed after each round. It is given the number of operations so far.
	verify func(total int) error

	total  int
	rounds []summary
	timed  int
	cpu    time.Duration
}

// summary holds a rate in operations a second, and latency percentiles in milliseconds.
type summary struct{ rate, p50, p95, p99 float64 }

// compare runs the cases in alternating rounds, and reverses their order each round to cancel order effects. It prints
// and returns each case's medians.
func (b *bench) compare(title string, cases ...*benchCase) ([]summary, error) {
	order := slices.Clone(cases)
	for round := range b.rounds + 1 {
		for _, c := range order {
			if err := cmp.Or(b.ctx.Err(), c.run(round > 0)); err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
		}
		slices.Reverse(order)
	}
	fmt.Printf("\n%-44s %9s %7s %8s %8s %8s %8s\n",
		title, "a second", "spread", "p50 ms", "p95 ms", "p99 ms", "CPU µs")
	var all []summary
	for _, c := range cases {
		column := func(pick func(summary) float64) (values []float64) {
			for _, f := range c.rounds {
				values = append(values, pick(f))
			}
			return slices.Sorted(slices.Values(values))
		}
		rates := column(func(f summary) float64 { return f.rate })
		f := summary{
			rate: quantile(rates, 0.5),
			p50:  quantile(column(func(f summary) float64 { return f.p50 }), 0.5),
			p95:  quantile(column(func(f summary) float64 { return f.p95 }), 0.5),
			p99:  quantile(column(func(f summary) float64 { return f.p99 }), 0.5),
		}
		fmt.Printf("  %-42s %9.0f %6.0f%% %8.2f %8.2f %8.2f %8.0f\n",
			c.name, f.rate, 100*(rates[len(rates)-1]-rates[0])/f.rate,
			f.p50, f.p95, f.p99, float64(c.cpu.Microseconds())/float64(c.timed))
		all = append(all, f)
	}
	return all, nil
}

func (c *benchCase) run(counts bool) error {
	before, err := cpuTime(c.servers...)
	if err != nil {
		return err
	}
	began := time.Now()
	times, err := c.round()
	if err != nil {
		return err
	}
	took := time.Since(began)
	after, err := cpuTime(c.servers...)
	if err != nil {
		return err
	}
	if counts {
		slices.Sort(times)
		ms := func(q float64) float64 { return quantile(times, q).Seconds() * 1000 }
		c.rounds = append(c.rounds, summary{float64(len(times)) / took.Seconds(), ms(0.5), ms(0.95), ms(0.99)})
		c.timed, c.cpu = c.timed+len(times), c.cpu+after-before
	}
	if c.total += len(times); c.verify != nil {
		return c.verify(c.total)
	}
	return nil
}

// quantile uses the nearest-rank method.
func quantile[T any](sorted []T, q float64) T {
	return sorted[int(math.Ceil(q*float64(len(sorted))))-1]
}

// closedLoop is a round in which each client repeats its step, with no pause, until the time is up.
func (b *bench) closedLoop(clients ...step) func() ([]time.Duration, error) {
	return func() ([]time.Duration, error) {
		times := make([][]time.Duration, len(clients))
		end := time.Now().Add(b.round)
		var group errgroup.Group
		for i, do := range clients {
			group.Go(func() error {
				for more := true; more; more = time.Now().Before(end) {
					took, err := do()
					if err != nil {
						return err
					}
					times[i] = append(times[i], took)
				}
				return nil
			})
		}
		err := group.Wait()
		return slices.Concat(times...), err
	}
}

// repeat returns a round of count steps in sequence.
func repeat(count int, do step) func() ([]time.Duration, error) {
	return func() (times []time.Duration, err error) {
		times = make([]time.Duration, count)
		for i := 0; i < count && err == nil; i++ {
			times[i], err = do()
		}
		return times, err
	}
}
