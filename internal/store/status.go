package store

import (
	"slices"
	"time"

	"aboard/internal/holdkey"
)

const (
	// MaxStatusLife is the longest that a status can be set for.
	MaxStatusLife = 24 * time.Hour
	// expiryWarning is how long before its holds expire a hand is warned.
	expiryWarning = 5 * time.Minute
	// A hand remembers this many lost and refused keys, and drops the oldest.
	maxLapsed = 5 * holdkey.Max
	maxWants  = 2 * holdkey.Max
)

// Want is a key that a hand was refused, and who had it.
type Want struct {
	Key   string `json:"key"`
	Actor string `json:"actor"`
	Hand  string `json:"hand"`
	Free  bool   `json:"free,omitempty"` // it was free when the hand's HoldSeq was last set
}

// Working reports whether the hand has a status that has not expired.
func (h *Hand) Working(now int64) bool { return h.ExpiresAt > now && h.ExpiresAt <= latestExpiry(now) }

// latestExpiry is the furthest that a status can end. One that ends later was set by a clock that ran ahead.
func latestExpiry(now int64) int64 { return now + (MaxStatusLife + MaxSkew).Microseconds() }

// SetStatus changes the status, and returns the keys that the hand no longer holds.
func (h *Hand) SetStatus(text string, keys []string, life time.Duration, now int64) (released []string) {
	kept := func(key string) bool { return holdkey.Contains(keys, key) }
	released = slices.DeleteFunc(append([]string{}, h.Holds...), kept)
	h.Status, h.Holds = text, keys
	h.ExpiresAt, h.WarnAt = now+life.Microseconds(), 0
	if len(keys)+len(h.Tasks) > 0 && life > expiryWarning {
		h.WarnAt = h.ExpiresAt - expiryWarning.Microseconds()
	}
	h.Wants = slices.DeleteFunc(h.Wants, func(w Want) bool { return kept(w.Key) })
	return released
}

// Lacks returns those of the keys that the hand does not hold as spelled.
func (h *Hand) Lacks(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(h.Holds, key) })
}

// ClearStatus ends the status, and returns the keys that went with it.
func (h *Hand) ClearStatus() (released []string) {
	released = append([]string{}, h.Holds...)
	h.Status, h.Holds, h.Tasks, h.ExpiresAt, h.WarnAt = "", nil, nil, 0, 0
	return released
}

// Lose records keys that the hand did not give up itself, so that it can be told.
func (h *Hand) Lose(keys []string) {
	for _, key := range keys {
		if !holdkey.Contains(h.Lapsed, key) {
			h.Lapsed = append(h.Lapsed[max(0, len(h.Lapsed)-maxLapsed):], key)
			h.HoldSeq = 0
		}
	}
}

// Want records a refused key, so that the hand can be told when it is free. It reports whether that is a change.
func (h *Hand) Want(w Want) bool {
	if slices.Contains(h.Wants, w) {
		return false
	}
	h.Wants = slices.DeleteFunc(h.Wants, func(old Want) bool { return holdkey.Same(old.Key, w.Key) })
	h.Wants = append(h.Wants[max(0, len(h.Wants)-maxWants):], w)
	return true
}
