package handle

import (
	"slices"
	"strings"
)

// Among shorter words, one edit usually makes another word ("app", "api") and not a typo.
const minTypoLength = 5

// Near reports whether one name is likely a typo of the other: they are [Alike], or one of their words differs by one
// edit. A difference in digits alone is not a typo, so "sprint12" is not near "sprint13".
func Near(a, b string) bool { return mayBeNear(a, b) && near(a, b) }

func near(a, b string) bool {
	if Alike(a, b) {
		return true
	}
	x, y, ok := differingWords(a, b)
	return ok && max(len(x), len(y)) >= minTypoLength && oneEdit(x, y) && withoutDigits(x) != withoutDigits(y)
}

// mayBeNear rules most pairs out quickly, since a new name is compared with every other. Dashes aside,
// near names differ in one stretch of at most two characters, and not in digits alone.
func mayBeNear(a, b string) bool {
	if sameButForDashes(a, b) {
		return true
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	digits := func(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' }) }
	return len(a) <= 2 && len(b) <= 2 && (!digits(a) || !digits(b))
}

func sameButForDashes(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, "-"), strings.TrimLeft(b, "-")
		if a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}

// Alike reports whether two names differ only by dashes, or by the plural of one word.
func Alike(a, b string) bool {
	if sameButForDashes(a, b) {
		return true
	}
	x, y, ok := differingWords(a, b)
	return ok && (y == x+"s" || y == x+"es")
}

// Nearby lists the other names that are near name, sorted and without repeats.
func Nearby(name string, among []string) []string {
	var found []string
	for _, other := range among {
		if other != name && Near(name, other) {
			found = append(found, other)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// differingWords returns the only pair of words in which two names differ, shorter first.
func differingWords(a, b string) (short, long string, ok bool) {
	as, bs := strings.Split(a, "-"), strings.Split(b, "-")
	if len(as) != len(bs) {
		return "", "", false
	}
	for i := range as {
		if as[i] == bs[i] {
			continue
		}
		if ok {
			return "", "", false
		}
		short = as[i]
		long = bs[i]
		ok = true
	}
	if len(short) > len(long) {
		short, long = long, short
	}
	return short, long, ok
}

// oneEdit reports whether an insertion, a change or a swap of neighbours turns short into long.
func oneEdit(short, long string) bool {
	for short != "" && short[0] == long[0] {
		short, long = short[1:], long[1:]
	}
	if len(short) != len(long) {
		return short == long[1:]
	}
	swapped := len(short) > 1 && short[0] == long[1] && short[1] == long[0] && short[2:] == long[2:]
	return swapped || short != "" && short[1:] == long[1:]
}

func withoutDigits(word string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, word)
}
