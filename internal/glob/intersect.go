package glob

import "slices"

// intersect reports whether some sequence matches both a and b. A star matches any run of elements, and compatible
// reports whether two other elements can match the same one. It is used both for the characters of a segment and for
// the segments of a path, and calls compatible at most len(a) × len(b) times.
func intersect[T any](a, b []T, isStar func(T) bool, compatible func(x, y T) bool) bool {
	// Before the first star and after the last one, the patterns must match element by element.
	for len(a) > 0 && len(b) > 0 && !isStar(a[0]) && !isStar(b[0]) {
		if !compatible(a[0], b[0]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && !isStar(a[len(a)-1]) && !isStar(b[len(b)-1]) {
		if !compatible(a[len(a)-1], b[len(b)-1]) {
			return false
		}
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	starA := slices.ContainsFunc(a, isStar)
	starB := slices.ContainsFunc(b, isStar)
	switch {
	case starA && starB:
		return true // the stars of each match the rest of the other
	case starA:
		return containsPieces(a, b, isStar, compatible)
	case starB:
		return containsPieces(b, a, isStar, compatible)
	default:
		return len(a) == len(b)
	}
}

// containsPieces reports whether the pieces between the stars of starred occur in plain, in order.
// starred begins and ends with a star, unless plain is empty.
func containsPieces[T any](starred, plain []T, isStar func(T) bool, compatible func(x, y T) bool) bool {
	for len(starred) > 0 {
		n := slices.IndexFunc(starred, isStar)
		if n < 0 {
			return false
		}
		// The earliest place for a piece leaves the most room for the rest.
		for len(plain) >= n && !slices.EqualFunc(starred[:n], plain[:n], compatible) {
			plain = plain[1:]
		}
		if len(plain) < n {
			return false
		}
		starred = starred[n+1:]
		plain = plain[n:]
	}
	return true
}
