package wire

// excerptLength is in characters. It equals the longest fact.
const excerptLength = 500

// Excerpt cuts the text of a page or a note down to its start, for a list that
// a model will read, and reports whether anything was cut.
func (m *Memory) Excerpt() bool {
	count := 0
	for at := range m.Text {
		count++
		if count > excerptLength && m.Kind != KindFact {
			m.Text = m.Text[:at] + "…"
			return true
		}
	}
	return false
}
