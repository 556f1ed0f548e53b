package config

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// list is an object or an array. Its zero value is neither, and is empty.
type list struct {
	object *hujson.Object
	array  *hujson.Array
}

func listOf(value *hujson.Value) (l list) {
	if value != nil {
		l.object, _ = value.Value.(*hujson.Object)
		l.array, _ = value.Value.(*hujson.Array)
	}
	return l
}

func (l list) length() int {
	switch {
	case l.object != nil:
		return len(l.object.Members)
	case l.array != nil:
		return len(l.array.Elements)
	}
	return 0
}

// firstToken returns the first token of entry i. Its BeforeExtra holds the comments that precede the entry.
func (l list) firstToken(i int) *hujson.Value {
	if l.object != nil {
		return &l.object.Members[i].Name
	}
	return &l.array.Elements[i]
}

// value returns the value of entry i. On the last entry, a non-nil AfterExtra means a trailing comma.
func (l list) value(i int) *hujson.Value {
	if l.object != nil {
		return &l.object.Members[i].Value
	}
	return &l.array.Elements[i]
}

// beforeClose returns the whitespace and comments before the closing bracket.
func (l list) beforeClose() *hujson.Extra {
	if l.object != nil {
		return &l.object.AfterExtra
	}
	return &l.array.AfterExtra
}

func comments(extra hujson.Extra) hujson.Extra { return bytes.TrimRight(extra, space) }

// add appends an entry on a line of its own. A comment after the last entry stays with that entry.
func (l list) add(name hujson.Literal, value hujson.Value, margin, outerMargin string) {
	n := l.length()
	trailing := l.beforeClose()
	if n > 0 && l.value(n-1).AfterExtra != nil {
		value.AfterExtra = hujson.Extra{}
	}
	if l.object != nil {
		l.object.Members = append(l.object.Members, hujson.ObjectMember{Name: hujson.Value{Value: name}, Value: value})
	} else {
		l.array.Elements = append(l.array.Elements, value)
	}
	kept := comments(*trailing)
	l.firstToken(n).BeforeExtra = slices.Concat(kept, []byte(margin))
	*trailing = (*trailing)[len(kept):]
	if !bytes.Contains(*trailing, []byte("\n")) {
		*trailing = hujson.Extra(outerMargin)
	}
}

// remove takes an entry out, and passes the comments around it to what follows.
func (l list) remove(i int) {
	last := l.length() - 1
	next := l.beforeClose()
	if i < last {
		next = &l.firstToken(i + 1).BeforeExtra
	}
	if before := slices.Concat(l.firstToken(i).BeforeExtra, l.value(i).AfterExtra); len(comments(before)) > 0 {
		// A line comment needs its line end.
		if rest := bytes.TrimLeft(*next, " \t\r"); bytes.HasPrefix(rest, []byte("\n")) {
			before = comments(before)
		}
		*next = slices.Concat(before, *next)
	}
	if i == last && i > 0 {
		previous := l.value(i - 1)
		if l.value(i).AfterExtra == nil {
			*next = slices.Concat(previous.AfterExtra, *next)
			previous.AfterExtra = nil
		} else if previous.AfterExtra == nil {
			previous.AfterExtra = hujson.Extra{}
		}
	}
	if l.object != nil {
		l.object.Members = slices.Delete(l.object.Members, i, i+1)
	} else {
		l.array.Elements = slices.Delete(l.array.Elements, i, i+1)
	}
	if last == 0 && len(comments(*next)) == 0 {
		*next = nil
	}
}
