package main

import "fmt"

// result is a figure beside its target, which may be empty.
type result struct {
	what, target string
	figure       float64
	met          bool
	failure      string // why the target is missed whatever the figure
}

// report records a figure that has no target.
func (b *bench) report(what string, figure float64) {
	b.results = append(b.results, result{what: what, figure: figure})
}

func (b *bench) atLeast(what string, figure, target float64) {
	b.results = append(b.results, result{what, fmt.Sprint("at least ", target), figure, figure >= target, ""})
}

func (b *bench) atMost(what string, figure, target float64) {
	b.results = append(b.results, result{what, fmt.Sprint("at most ", target), figure, figure <= target, ""})
}

// failLast marks the latest result as a miss.
func (b *bench) failLast(why string) { b.results[len(b.results)-1].failure = why }

func (b *bench) printResults() {
	if len(b.results) == 0 {
		return
	}
	fmt.Print("\n| Measure | Figure | Target | Met |\n|---|--:|---|---|\n")
	for _, r := range b.results {
		target, met := r.target, "**no**"
		switch {
		case target == "":
			target, met = "none", ""
		case r.failure != "":
			met += ": " + r.failure
		case r.met:
			met = "yes"
		}
		fmt.Printf("| %s | %.2f | %s | %s |\n", r.what, r.figure, target, met)
	}
}
