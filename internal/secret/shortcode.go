package secret

import (
	"crypto/rand"
	"strings"
)

// A short code has consonants alone, so that it spells no word and has no O to take for 0 (RFC 8628, section 6.1).
const (
	codeLetters = "BCDFGHJKLMNPQRSTVWXZ"
	codeLength  = 8
)

// NewShortCode makes a code for a person to type, such as "WDJB-MJHT". It has only 34 bits, so limit the guesses.
func NewShortCode() string {
	var code []byte
	for len(code) < codeLength {
		var random [1]byte
		rand.Read(random[:])
		if i := int(random[0] & 31); i < len(codeLetters) {
			code = append(code, codeLetters[i])
		}
	}
	return string(code[:codeLength/2]) + "-" + string(code[codeLength/2:])
}

// FoldShortCode drops the case, the spaces and the dashes of a code as it was typed.
func FoldShortCode(typed string) string {
	return strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(typed, "-", " ")), ""))
}
