package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Table is a table two levels down in a TOML file, as [Outer.Inner].
type Table struct{ Outer, Inner string }

// Get decodes the table, and returns nil if the file has none.
func (t Table) Get(text string) (map[string]any, error) {
	table, _, err := t.split(text)
	return table, err
}

// split returns the table, and all else in the file in a form that can be compared.
func (t Table) split(text string) (table map[string]any, rest string, err error) {
	whole := map[string]any{}
	if err := toml.Unmarshal([]byte(strings.TrimPrefix(text, bom)), &whole); err != nil {
		where := ""
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := at.Position()
			where = fmt.Sprintf("line %d, column %d: ", line, column)
		}
		return nil, "", fmt.Errorf("it is not TOML in UTF-8: %s%s", where, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if outer, ok := whole[t.Outer].(map[string]any); ok {
		table, _ = outer[t.Inner].(map[string]any)
		delete(outer, t.Inner)
		if len(outer) == 0 {
			delete(whole, t.Outer)
		}
	}
	encoded, err := toml.Marshal(whole)
	return table, string(encoded), err
}

// Put replaces the table with one at the end of the file. With no values it only removes it.
func (t Table) Put(text string, values map[string]any) (string, error) {
	_, others, err := t.split(text)
	if err != nil {
		return "", err
	}
	newline := newlineOf(text)
	edited := t.cut(text)
	var block []byte
	if values != nil {
		block, err = toml.Marshal(map[string]any{t.Outer: map[string]any{t.Inner: values}})
		if err != nil {
			return "", err
		}
		// The outer table's own header may be in the file already.
		block = []byte(strings.TrimPrefix(string(block), "["+t.Outer+"]\n"))
		if strings.Trim(edited, bom+space) != "" {
			edited = strings.TrimRight(edited, space) + newline + newline
		}
		edited += strings.ReplaceAll(string(block), "\n", newline)
	}
	// Lines are cut without parsing them, so the result is checked instead.
	if table, rest, err := t.split(edited); err != nil || rest != others || (table == nil) != (values == nil) {
		return "", fmt.Errorf("%s is written in a way that cannot be edited safely; "+
			"give each entry a header of its own, such as [%[1]s.%s]", t.Outer, t.Inner)
	}
	return edited, nil
}

// cut drops the table and those under it, but not the comments that lead into the next table.
func (t Table) cut(text string) string {
	header := regexp.MustCompile(fmt.Sprintf(`^\[\s*["']?%s["']?\s*\.\s*["']?%s["']?\s*[\].]`,
		regexp.QuoteMeta(t.Outer), regexp.QuoteMeta(t.Inner)))
	var kept, pending strings.Builder
	rest, hasBOM := strings.CutPrefix(text, bom)
	if hasBOM {
		kept.WriteString(bom)
	}
	inside := false
	for line := range strings.Lines(rest) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "[") {
			inside = header.MatchString(trimmed)
		}
		switch {
		case !inside:
			kept.WriteString(strings.TrimLeft(pending.String(), space) + line)
			pending.Reset()
		case trimmed == "" || trimmed[0] == '#':
			pending.WriteString(line)
		default:
			pending.Reset()
		}
	}
	if !inside {
		return kept.String()
	}
	end := kept.String() + strings.TrimLeft(pending.String(), space)
	if strings.Trim(end, bom+space) == "" {
		return ""
	}
	return strings.TrimRight(end, space) + newlineOf(text)
}

// SetLine puts a line at the top of a TOML file, unless the file gives key a value already.
// If the line is not wanted, it takes that line out.
func SetLine(text, key, line string, wanted bool) string {
	rest, hasBOM := strings.CutPrefix(text, bom)
	line += newlineOf(text)
	var values map[string]any
	switch {
	case !wanted:
		rest = strings.Replace(rest, line, "", 1)
	case toml.Unmarshal([]byte(rest), &values) == nil && values[key] == nil:
		rest = line + rest
	}
	if hasBOM {
		return bom + rest
	}
	return rest
}
