package hand

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"aboard/internal/board/ledger"
	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

// The limits of a status.
const (
	MaxLine     = 200
	DefaultLife = time.Hour
	MaxLife     = 24 * time.Hour
	// Warning is how long before its holds lapse a hand is warned.
	Warning = 5 * time.Minute
)

// Want is a key that a hand was refused, and who had it.
type Want struct {
	Key   string `json:"key"`
	Actor string `json:"actor"`
	Hand  string `json:"hand"`
	Free  bool   `json:"free,omitempty"` // it was free when the hand's HoldSeq was last set
}

// Line checks one line of text for a field, and drops its outer spaces.
func Line(field, input string) (string, error) {
	line := strings.TrimSpace(input)
	if length := utf8.RuneCountInString(line); length > MaxLine {
		return "", fault.New(fault.Invalid, "%s has %d characters, and the limit is %d.", field, length, MaxLine)
	}
	if strings.ContainsAny(line, "\x00\n\r\v\f\u0085\u2028\u2029") || !utf8.ValidString(line) {
		return "", fault.New(fault.Invalid, "%s must be one line of text, with no line break or NUL.", field)
	}
	if what, found := secret.Detect(line); found {
		return "", fault.New(fault.LooksLikeSecret,
			"%s looks like it holds a credential (%s), so nothing changed. Take that out.", field, what)
	}
	return line, nil
}

// Working reports whether the hand has a status that has not expired.
func (h *Hand) Working(now int64) bool { return h.ExpiresAt > now && h.ExpiresAt <= latestExpiry(now) }

// latestExpiry is the furthest that a line can end. One that ends later was set by a clock that ran ahead.
func latestExpiry(now int64) int64 { return now + (MaxLife + ledger.MaxSkew).Microseconds() }

// Line returns the hand's status, or nil if it has none now.
func (h *Hand) Line(now int64) *wire.Status {
	if !h.Working(now) {
		return nil
	}
	return &wire.Status{Text: h.Status, Holds: append([]string{}, h.Holds...), ExpiresAt: time.UnixMicro(h.ExpiresAt).UTC()}
}

// Set gives the hand a line, and returns the keys that it no longer holds.
// Renewing a line as it is makes no step for others to be told.
func (h *Hand) Set(b *ledger.Board, text string, keys []string, life time.Duration, now int64) (released []string) {
	released = slices.DeleteFunc(append([]string{}, h.Holds...), func(key string) bool { return HasKey(keys, key) })
	if text != h.Status || !slices.Equal(keys, h.Holds) {
		h.StepSeq = b.Step()
	}
	h.Status, h.Holds, h.ExpiresAt, h.WarnAt = text, keys, now+life.Microseconds(), 0
	if len(keys) > 0 && life > Warning {
		h.WarnAt = h.ExpiresAt - Warning.Microseconds()
	}
	h.Wants = slices.DeleteFunc(h.Wants, func(w Want) bool { return HasKey(keys, w.Key) })
	h.Changed()
	return released
}

// Clear ends the hand's line, if it has one, and returns the keys that went with it.
func (h *Hand) Clear(b *ledger.Board) (released []string) {
	released = append([]string{}, h.Holds...)
	if h.ExpiresAt != 0 {
		h.Status, h.Holds, h.ExpiresAt, h.WarnAt, h.StepSeq = "", nil, 0, 0, b.Step()
		h.Changed()
	}
	return released
}

// Lapse drops a line that has expired, and keeps its keys to be told of. The
// stored row says the same to every reader, so this alone needs no saving.
func (h *Hand) Lapse(now int64) {
	if h.ExpiresAt != 0 && !h.Working(now) {
		h.Lose(h.Holds)
		h.Status, h.Holds, h.ExpiresAt, h.WarnAt, h.StepSeq = "", nil, 0, 0, 0
	}
}

// Lose keeps keys that the hand did not give up itself, to be told of.
func (h *Hand) Lose(keys []string) {
	for _, key := range keys {
		if !HasKey(h.Lapsed, key) {
			h.Lapsed = append(h.Lapsed[max(0, len(h.Lapsed)-5*MaxKeys):], key)
			h.HoldSeq = 0
		}
	}
}

// Want remembers a refused key, so that the hand can be told when it is free.
func (h *Hand) Want(w Want) {
	if slices.Contains(h.Wants, w) {
		return
	}
	h.Wants = slices.DeleteFunc(h.Wants, func(old Want) bool { return HasKey([]string{old.Key}, w.Key) })
	h.Wants = append(h.Wants[max(0, len(h.Wants)-2*MaxKeys):], w)
	h.Changed()
}

// Mask rewrites every text that the hand keeps. A key that changes holds nothing any more, so the hand loses it.
func (h *Hand) Mask(mask func(string) string, now int64) {
	h.Lapse(now)
	for _, key := range h.Holds {
		if mask(key) != key {
			h.Lose([]string{key})
		}
	}
	h.Status = mask(h.Status)
	h.Holds = slices.DeleteFunc(h.Holds, func(key string) bool { return mask(key) != key })
	if len(h.Holds) == 0 {
		h.WarnAt = 0
	}
	for i, key := range h.Lapsed {
		h.Lapsed[i] = mask(key)
	}
	for i, want := range h.Wants {
		h.Wants[i].Key = mask(want.Key)
	}
	h.Changed()
}
