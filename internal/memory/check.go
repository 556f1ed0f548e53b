package memory

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

// The limits of memory.
const (
	MaxFact  = 500      // characters
	MaxTitle = 120      // characters
	MaxPage  = 8192     // bytes
	MaxNote  = 64 << 10 // bytes
	MaxTags  = 64
	MaxLabel = 256 // characters, of a tag or a source
)

// newDraft validates a text and returns it as a fact or, with a title, as a page.
func newDraft(title, text string) (*Memory, error) {
	m := &Memory{Kind: wire.KindFact, Title: trim(title), Text: trim(text)}
	if m.Text == "" {
		return nil, fault.New(fault.Invalid, "text is empty. Write what should be remembered.")
	}
	if title != "" {
		// Leading and trailing white space can matter to markdown.
		m.Kind, m.Text = wire.KindPage, text
	}
	switch characters := utf8.RuneCountInString; {
	case len(m.Text) > MaxPage:
		return nil, fault.New(fault.Invalid,
			"text has %d bytes, and the limit is 8,192 for a page and 500 characters for a fact. "+
				"Split it into pages, as `aboard remember --import FILE` does. "+
				"A diff or a log goes with a message: `aboard post CHANNEL TEXT --file PATH`.", len(m.Text))
	case title == "" && characters(m.Text) > MaxFact:
		return nil, fault.New(fault.Invalid,
			"text has %d characters, and the limit for a fact is 500. Shorten it, or give it a title to save a page.",
			characters(m.Text))
	case title != "" && m.Title == "":
		return nil, fault.New(fault.Invalid,
			"title is only white space. Name the page, or leave the title out to save a fact.")
	case characters(m.Title) > MaxTitle:
		return nil, fault.New(fault.Invalid, "title has %d characters, and the limit is 120.", characters(m.Title))
	case strings.ContainsAny(m.Title, "\n\r\v\f\u0085\u2028\u2029"):
		return nil, fault.New(fault.Invalid, "title must be one line.")
	}
	return m, checkTexts(false, m.Title, m.Text)
}

// NewNote validates a text and its labels, and returns them as a note. A nil source or tags means none.
func NewNote(text string, source *string, tags []string) (*Memory, error) {
	m := &Memory{Kind: wire.KindNote, Text: trim(text)}
	if m.Text == "" {
		return nil, fault.New(fault.Invalid, "content is empty.")
	}
	if len(m.Text) > MaxNote {
		return nil, fault.New(fault.Invalid,
			"content has %d bytes, and the limit for a note is 65,536 (64 KiB).", len(m.Text))
	}
	if err := checkLabels(source, tags, false); err != nil {
		return nil, err
	}
	if source != nil {
		m.source = asJSON(source)
	}
	if tags != nil {
		m.tags = asJSON(tags)
	}
	return m, checkTexts(false, m.Text)
}

// checkLabels checks the source and tags of a note or a chat entry.
func checkLabels(source *string, tags []string, allowSecret bool) error {
	if len(tags) > MaxTags {
		return fault.New(fault.Invalid, "tags has %d items, and the limit is %d.", len(tags), MaxTags)
	}
	labels := append([]string{}, tags...)
	if source != nil {
		labels = append(labels, *source)
	}
	for _, label := range labels {
		if length := utf8.RuneCountInString(label); length > MaxLabel {
			return fault.New(fault.Invalid,
				"A tag or the source has %d characters, and the limit is %d.", length, MaxLabel)
		}
	}
	return checkTexts(allowSecret, labels...)
}

func checkTexts(allowSecret bool, texts ...string) error {
	all := strings.Join(texts, "\n")
	if strings.ContainsRune(all, 0) || !utf8.ValidString(all) {
		return fault.New(fault.Invalid, "The text holds a NUL or bytes that are not UTF-8. Send text only.")
	}
	if what, found := secret.Detect(all); found && !allowSecret {
		return fault.New(fault.LooksLikeSecret,
			"The text looks like it holds a credential (%s), so it was not saved. "+
				"Say where the credential is kept instead.",
			what)
	}
	return nil
}

// address is the key that detects duplicates: a hash of a fact's normalised text, or of a page's title.
func (m *Memory) address() string {
	var name string
	switch {
	case m.forgotten() || m.Kind == wire.KindNote:
		return ""
	case m.Kind == wire.KindPage:
		name = m.Title
	case strings.HasSuffix(m.Text, "。"):
		name = strings.TrimSuffix(m.Text, "。")
	default:
		name = strings.TrimSuffix(m.Text, ".")
	}
	name = strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(trim(name)))), " ")
	sum := sha256.Sum256([]byte(m.Kind + " " + name))
	return hex.EncodeToString(sum[:16])
}

func trim(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")) }

// asJSON leaves < and & as they are, so that search reads a label as it was typed.
func asJSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Strings always encode.
	return strings.TrimSuffix(out.String(), "\n")
}
