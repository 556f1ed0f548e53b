// Package number gives out numbers that a project never uses twice, such as those of migrations.
//
// A hand that asks to hold migration-028+ gets the lowest number from 28 up that no hand of its project has held.
package number

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/glob"
	"aboard/internal/holdkey"
	"aboard/internal/secret"
	"aboard/internal/store"
)

// maxDigits is as many as always fit in 64 bits.
const maxDigits = 18

var numbered = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?)([0-9]+)( ?\+)?$`) })

// Feature is the package's part in the kernel's work.
func Feature() board.Feature {
	return board.Feature{
		Name: "number",
		Tables: []store.Table{{
			Name: "numbers", NotExported: store.Bookkeeping, NotRedacted: "it holds only hashes and numbers",
			NotSwept: "a number is never given twice",
		}},
		ResolveKeys: resolve, OnHold: record,
	}
}

// key is a key that ends in a number.
type key struct {
	name, digits string
	orNext       bool // it ends in +
}

func parse(text string) (key, bool) {
	parts := numbered().FindStringSubmatch(text)
	if parts == nil || strings.HasPrefix(text, glob.KeyPrefix) {
		return key{}, false
	}
	return key{parts[1], parts[2], parts[3] != ""}, true
}

// series identifies the numbers that go with a name in a project, however the name is spelled.
func (k key) series(op *board.Op, project string) string {
	return secret.Hash(op.BoardID + " " + project + " " + holdkey.Canonical(k.name+"0"))
}

// sharedSeries lists the series whose numbers the caller must not get.
// An actor with no project, such as a person, may be at work in any, as it is for a path.
func (k key) sharedSeries(op *board.Op) (all []string) {
	projects := map[string]bool{"": true, op.Me().Project: true}
	if op.Me().Project == "" {
		for _, a := range op.ListActorsEver(func(store.Actor) bool { return true }) {
			projects[a.Project] = true
		}
	}
	for project := range projects {
		all = append(all, k.series(op, project))
	}
	return all
}

func (k key) with(n int64) string { return fmt.Sprintf("%s%0*d", k.name, len(k.digits), n) }

// resolve puts a number in the place of each key that ends in +.
func resolve(op *board.Op, asked []string) ([]string, error) {
	keys := slices.Clone(asked)
	for i, text := range asked {
		k, ok := parse(text)
		if !ok || !k.orNext {
			continue
		}
		if len(k.digits) > maxDigits {
			return nil, fault.New(fault.Invalid, "The number before a + has at most %d digits.", maxDigits)
		}
		keys[i] = k.next(op, keys)
	}
	return keys, nil
}

// next skips the numbers in others, and those that are held now: keys are board-wide, so another project's conflict.
func (k key) next(op *board.Op, others []string) string {
	n, _ := strconv.ParseInt(k.digits, 10, 64) // They are few enough.
	held := map[string]string{}
	for _, h := range op.ListHolders() {
		for _, key := range h.Holds {
			held[holdkey.Canonical(key)] = h.ID
		}
	}
	given := map[int64]store.Call{}
	var number, call int64
	op.DB.Each([]any{&number, &call}, func() { given[number] = store.Call(call) },
		`SELECT n, request FROM numbers WHERE series = ANY($1) AND n >= $2`, k.sharedSeries(op), n)
	for ; ; n++ {
		call, wasGiven := given[n]
		if wasGiven && (call == 0 || call != op.Caller.Call) || holdkey.Contains(others, k.with(n)) {
			continue
		}
		// A repeat of a call whose answer was lost gets the same number.
		if holder := held[holdkey.Canonical(k.with(n))]; wasGiven && holder == op.Caller.HandID ||
			!wasGiven && holder == "" {
			return k.with(n)
		}
	}
}

// record keeps the numbers of keys from being given later, also those that were asked for without a +.
func record(op *board.Op, keys []string) {
	for _, text := range keys {
		k, ok := parse(text)
		if n, err := strconv.ParseInt(k.digits, 10, 64); ok && err == nil {
			op.DB.Exec(`INSERT INTO numbers (series, n, request) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
				k.series(op, op.Me().Project), n, int64(op.Caller.Call))
		}
	}
}
