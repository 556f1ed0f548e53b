package glob

// Overlap reports whether some path matches both cleaned patterns, which is the first test that Conflict makes.
func Overlap(a, b string) bool { return new(Matcher).pathsIntersect(parse(a), parse(b)) }
