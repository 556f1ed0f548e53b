// Package phone gets a link from the board to a phone.
package phone

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/boombuler/barcode/qr"
)

// margin is the light border, in squares, that a scanner needs around a code.
const margin = 4

// QR returns a link as a QR code with its margin: a string for each row, with 1 for a dark square and 0 for a light.
func QR(link string) ([]string, error) {
	code, err := qr.Encode(link, qr.L, qr.Auto)
	if err != nil {
		return nil, fmt.Errorf("make a QR code: %w", err)
	}
	size := code.Bounds().Dx()
	rows := make([]string, size+2*margin)
	for y := range rows {
		row := []byte(strings.Repeat("0", len(rows)))
		for x := 0; x < size && y >= margin && y < margin+size; x++ {
			if red, _, _, _ := code.At(x, y-margin).RGBA(); red == 0 {
				row[margin+x] = '1'
			}
		}
		rows[y] = string(row)
	}
	return rows, nil
}

// OutOfReach says why a phone cannot open a link, or returns "" if it may.
func OutOfReach(link string) string {
	u, err := url.Parse(link)
	if err != nil {
		return ""
	}
	addr, _ := netip.ParseAddr(u.Hostname()) // A name gives an address that is neither.
	if !addr.IsLoopback() && !addr.IsUnspecified() && !strings.HasSuffix("."+u.Hostname(), ".localhost") {
		return ""
	}
	return fmt.Sprintf("The board's links lead to %s://%s, which opens on the server's own machine only. "+
		"For a phone, start the server with a --url that the phone can reach.", u.Scheme, u.Host)
}
