package secret

import (
	"strings"
)

// A false alarm teaches agents to send allowSecret, so what only has a credential's shape must pass.
var (
	// exampleMark matches what docs and templates write in a key's place.
	exampleMark = compiled(`(?i)example|placeholder|redacted|change_?me|(?:^|[^a-z0-9])your[^a-z0-9]|x{12}`)
	// wordy matches lower-case words and short numbers, as in a branch's name. A random key has longer runs, or capitals.
	wordy = compiled(`^(?:(?:[a-z]{1,14}[0-9]{0,4}|[0-9]{1,5})(?:[_-]+|$))+$`)
	// keyBody matches a line of base64 that follows a key's first line, and any fields under that.
	keyBody = compiled(`^[^-]*-----(?:\s|\\[nr]|[A-Z][\w-]+: [\w,.\- :/]+)*(?:[A-Za-z0-9+/]|\\/){32}`)
	// noPassword matches a variable, a template's field, a mask or a stock word in a password's place,
	// and a port that has a query after it.
	noPassword = compiled(`(?i)^(?:[$<{\[(*.…#].*|[0-9]+[?#].*|%[a-z(].*%?[sd%]|.*[$#]\{.*|x+|(?:(?:my|the|some|db|pg|test|dev|local|super|top)[_-]*)*` +
		`(?:pass(?:word|wd)?|pwd?|secret|token|key)(?:[_-]?here|123)?|postgres|mysql|redis|root|admin|guest|test|dev)$`)
)

// standIn reports whether a match of the format, less its prefix, is not a real credential.
func (f format) standIn(match string) bool {
	switch f.what {
	case privateKey:
		return !keyBody().MatchString(match)
	case urlPassword:
		user, password, _ := strings.Cut(strings.TrimSuffix(match, "@"), ":")
		return len(password) < shortestPassword || password == user || variable().MatchString(password) ||
			noPassword().MatchString(password) || exampleMark().MatchString(password)
	}
	return exampleMark().MatchString(match) || wordy().MatchString(match)
}

const shortestPassword = 6

// variable matches a name such as DB_PASSWORD.
var variable = compiled(`^[A-Z]+(?:_[A-Z]+)+$`)
