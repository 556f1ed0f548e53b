package main

import "fmt"

// verdict is a figure beside its target, which may be empty.
type verdict struct {
	what, target string
	figure       float64
	met          bool
}

// report records a figure that has no target.
func (b *bench) report(what string, figure float64) {
	b.verdicts = append(b.verdicts, verdict{what: what, figure: figure})
}

func (b *bench) atLeast(what string, figure, target float64) {
	b.verdicts = append(b.verdicts, verdict{what, fmt.Sprint("at least ", target), figure, figure >= target})
}

func (b *bench) atMost(what string, figure, target float64) {
	b.verdicts = append(b.verdicts, verdict{what, fmt.Sprint("at most ", target), figure, figure <= target})
}

func (b *bench) printVerdicts() {
	if len(b.verdicts) == 0 {
		return
	}
	fmt.Print("\n| Measure | Figure | Target | Met |\n|---|--:|---|---|\n")
	for _, v := range b.verdicts {
		target, met := v.target, "**no**"
		switch {
		case target == "":
			target, met = "none", ""
		case v.met:
			met = "yes"
		}
		fmt.Printf("| %s | %.2f | %s | %s |\n", v.what, v.figure, target, met)
	}
}
