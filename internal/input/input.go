// Package input checks the values that callers send. Each check returns the cleaned
// value, or a fault that names the field and its limit.
package input

import (
	"strings"
	"unicode/utf8"

	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/secret"
)

// The limits of a request.
const (
	MaxLine           = 200 // characters
	MaxPage           = 200 // items
	DefaultPage       = 50
	maxOpaque         = 128
	maxIdempotencyKey = 255
)

// Line checks one line of text, and drops its outer spaces.
func Line(field, text string) (string, error) {
	line := strings.TrimSpace(text)
	if length := utf8.RuneCountInString(line); length > MaxLine {
		return "", fault.New(fault.Invalid, "%s has %d characters, and the limit is %d.", field, length, MaxLine)
	}
	if strings.ContainsAny(line, "\x00\n\r\v\f\u0085\u2028\u2029") || !utf8.ValidString(line) {
		return "", fault.New(fault.Invalid, "%s must be one line of text, with no line break or NUL.", field)
	}
	if err := Text(field, line); err != nil {
		return "", err
	}
	return line, nil
}

// Text checks that a text can be stored, and holds no credential.
func Text(field, text string) error {
	if strings.Contains(text, "\x00") || !utf8.ValidString(text) {
		return fault.New(fault.Invalid, "%s must be text, with no NUL.", field)
	}
	if what, found := secret.Detect(text); found {
		return fault.New(fault.LooksLikeSecret,
			"%s looks like it holds a credential (%s), so nothing changed. Take that out.", field, what)
	}
	return nil
}

// PageSize checks a limit, which is nil if the caller gave none.
func PageSize(limit *int, byDefault int) (int, error) {
	if limit == nil {
		return byDefault, nil
	}
	if *limit < 1 || *limit > MaxPage {
		return 0, fault.New(fault.Invalid, "limit must be from 1 to %d.", MaxPage)
	}
	return *limit, nil
}

// Opaque checks an id that a client makes up.
func Opaque(field, id string) error {
	if len(id) > maxOpaque || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fault.New(fault.BadRequest,
			"%s must be 1 to %d visible ASCII characters, with no spaces.", field, maxOpaque)
	}
	return nil
}

// IdempotencyKey checks the header of that name.
func IdempotencyKey(key string) error {
	if len(key) > maxIdempotencyKey {
		return fault.New(fault.Invalid,
			"Idempotency-Key has %d bytes, and the limit is %d.", len(key), maxIdempotencyKey)
	}
	return nil
}

// ID returns the id that a caller typed. If it is not an id, it returns "", which matches no row.
func ID(ref string) string {
	if id := strings.ToLower(strings.TrimSpace(ref)); handle.IsID(id) {
		return id
	}
	return ""
}
