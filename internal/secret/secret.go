// Package secret generates and hashes the board's credentials ([New], [Hash]), and finds credentials of any known
// service in text ([Detect], [Mask]). Detection takes linear time, and ignores placeholders such as documentation uses.
package secret

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
)

// Kind is the prefix that says what a credential is for.
type Kind string

// The credentials that a board issues.
const (
	Token   Kind = "ab_"  // an agent's
	Key     Kind = "abk_" // the boarding key, which can only join
	Session Kind = "abs_" // a signed-in person's
	Code    Kind = "abc_" // in a sign-in link
	Ticket  Kind = "abt_" // opens one stream
	Hook    Kind = "abh_" // in an inbound webhook's URL
	Pairing Kind = "abp_" // collects the token of an approved pairing
)

const (
	alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	length   = 32
)

// New makes a credential: the kind's prefix and 32 random letters and digits (190 bits).
func New(kind Kind) string {
	out := []byte(kind)
	var random [length]byte
	for {
		rand.Read(random[:])
		for _, b := range random {
			// Six bits that fall outside the alphabet are thrown away, so that no character is favoured.
			if i := int(b & 63); i < len(alphabet) {
				out = append(out, alphabet[i])
			}
			if len(out) == len(kind)+length {
				return string(out)
			}
		}
	}
}

// Hash returns what is stored in a credential's place: its SHA-256, in hex.
// A slow hash would add nothing, as a credential is too random to guess.
func Hash(credential string) string {
	sum := sha256.Sum256([]byte(credential))
	return hex.EncodeToString(sum[:])
}
