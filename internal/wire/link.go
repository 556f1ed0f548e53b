package wire

import "time"

// SignInLink signs the person who asked for it in on another device, once.
type SignInLink struct {
	Link      string    `json:"link"`
	ExpiresAt time.Time `json:"expiresAt"`
	QR        []string  `json:"qr" doc:"The link as a QR code with its margin: rows in which 1 is a dark square."`
	Problem   string    `json:"problem,omitempty" doc:"Why a phone cannot open the link."`
}
