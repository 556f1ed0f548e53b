package secret

import (
	"strings"
)

// False positives would train agents to always send allowSecret, so placeholders must not count as credentials.
var (
	// exampleMark matches what docs and templates write in a key's place.
	exampleMark = lazyRegexp(`(?i)example|placeholder|redacted|change_?me|(?:^|[^a-z0-9])your[^a-z0-9]|x{12}`)
	// wordsOnly matches lower-case words and short numbers, as in a branch's name.
	// A random key has longer runs, or capitals.
	wordsOnly = lazyRegexp(`^(?:(?:[a-z]{1,14}[0-9]{0,4}|[0-9]{1,5})(?:[_-]+|$))+$`)
	// keyBody matches a line of base64 that follows a key's first line, and any fields under that.
	keyBody = lazyRegexp(`^[^-]*-----(?:\s|\\[nr]|[A-Z][\w-]+: [\w,.\- :/]+)*(?:[A-Za-z0-9+/]|\\/){32}`)
	// placeholderPassword matches a variable, a template's field, a mask or a stock word in a password's place,
	// and a port that has a query after it.
	placeholderPassword = lazyRegexp(`(?i)^(?:[$<{\[(*.…#].*|[0-9]+[?#].*|%[a-z(].*%?[sd%]|.*[$#]\{.*|x+|` +
		`(?:(?:my|the|some|db|pg|test|dev|local|super|top)[_-]*)*` +
		`(?:pass(?:word|wd)?|pwd?|secret|token|key)(?:[_-]?here|123)?|postgres|mysql|redis|root|admin|guest|test|dev)$`)
)

// isPlaceholder reports whether a match of the format, less its prefix, is not a real credential.
func (f format) isPlaceholder(match string) bool {
	switch f.description {
	case privateKey:
		return !keyBody().MatchString(match)
	case urlPassword:
		// With no @ at its end it is an image's tag and digest, as in docker://alpine:3.19.1@sha256:….
		login, isLogin := strings.CutSuffix(match, "@")
		user, password, _ := strings.Cut(login, ":")
		return !isLogin || password == user || isStockPassword(password) || isPath(user, password)
	case queryPassword:
		return isStockPassword(lastValue(match))
	}
	return exampleMark().MatchString(match) || wordsOnly().MatchString(match)
}

// isPath reports whether what seems a login with a slash is rather a host and a port, or a drive, and then a path.
// Random text has letters of both cases.
func isPath(user, password string) bool {
	return strings.Contains(password, "/") && (len(user) == 1 && password[0] == '/' || port().MatchString(password) ||
		password == strings.ToLower(password) || password == strings.ToUpper(password))
}

var port = lazyRegexp(`(?i)^(?:[0-9]+|\w*port)[^a-z0-9+]`)

// lastValue returns the value of a URL's last parameter.
func lastValue(url string) string {
	_, value, _ := strings.Cut(url[strings.LastIndexAny(url, "?&;"):], "=")
	return value
}

func isStockPassword(password string) bool {
	return len(password) < minPasswordLength || variable().MatchString(password) ||
		placeholderPassword().MatchString(password) || exampleMark().MatchString(password)
}

const minPasswordLength = 6

// variable matches a name such as DB_PASSWORD.
var variable = lazyRegexp(`^[A-Z]+(?:_[A-Z]+)+$`)
