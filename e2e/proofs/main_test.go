//go:build unix

package proofs

import (
	"flag"
	"math/rand/v2"
	"os"
	"testing"
	"time"
)

var (
	seed = flag.Uint64("seed", 1, "picks the requests, the nodes that they go to, and the moments of the kills")
	long = flag.Bool("long", false, "run the long form of each proof, with 100 kills")
	gap  = flag.Int("gap", 60, "the most posts that are awaited between two kills")
)

// timeout bounds operations that normally take moments. It is not a performance target.
const timeout = 90 * time.Second

func TestMain(m *testing.M) {
	// Several proofs do little but wait for a lease or a deadline to pass.
	_ = flag.Set("test.parallel", "4")
	os.Exit(m.Run())
}

func newRand(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

func scale(short, full int) int {
	if *long {
		return full
	}
	return short
}

// must fails the test if a call returned an error, and otherwise returns its value: must(call())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// async starts a call, and returns the function that waits for its answer.
func async[T any](call func() (T, error)) func() (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = call()
	}()
	return func() (T, error) {
		<-done
		return value, err
	}
}
