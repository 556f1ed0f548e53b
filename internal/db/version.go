package db

import "math/rand/v2"

// RandomVersion returns a version for something that nodes cache. A counter
// would not do, since a rolled-back state would share its number with the next.
func RandomVersion() int64 {
	return rand.Int64() //nolint:gosec // It has to differ, not to be secret.
}
