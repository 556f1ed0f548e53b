// Package must shortens the steps of a test that are not expected to fail.
package must

// Get returns a call's value, and panics if the call failed.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
