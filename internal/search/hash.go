package search

import "hash/fnv"

// These hashes are part of the stored index, so a change to one needs it rebuilt.

func hash(s string) int64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s))
	return int64(h.Sum64())
}

func placeHash(id string) uint32 { return uint32(hash(id)) }

func authorHash(id string) uint16 { return uint16(hash(id)) }

// formHash is never severalForms.
func formHash(spelling string) uint8 { return uint8(uint64(hash(spelling))%255) + 1 }
