package db

import (
	"encoding/json"
	"fmt"
)

// List is a short list that is kept in one column, as JSON or, when empty, as "".
type List[T any] []T

// String returns the column's text.
func (l List[T]) String() string {
	if len(l) == 0 {
		return ""
	}
	text, _ := json.Marshal([]T(l)) // Lists hold plain values, which always encode.
	return string(text)
}

// Scan reads the column's text.
func (l *List[T]) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a list is stored as text, not as %T", column)
	}
	*l = nil
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), (*[]T)(l))
}

// In returns the SQL condition that a column is one of these values, and the argument for its placeholder. A single
// value, the usual case, uses "=": it is cheaper, and PostgreSQL plans it well even without statistics.
func In(column, placeholder string, values []int64) (test string, arg any) {
	if len(values) == 1 {
		return column + " = " + placeholder, values[0]
	}
	return column + " = ANY(" + placeholder + ")", values
}

// Contains returns the SQL condition that the text column contains part. The engines name the function differently.
func (tx *Tx) Contains(column, part string) string {
	if tx.Shared() {
		return "strpos(" + column + ", " + part + ") > 0"
	}
	return "instr(" + column + ", " + part + ") > 0"
}
