package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/phone"
)

// halfBlocks has a character for each pair of squares, one above the other.
var halfBlocks = map[[2]byte]string{{'0', '0'}: " ", {'1', '0'}: "▀", {'0', '1'}: "▄", {'1', '1'}: "█"}

// printQR draws a link as a QR code, and warns if a phone cannot open it.
func printQR(cmd *cobra.Command, link string) error {
	const blackOnWhite, plain = "\x1b[38;5;16;48;5;231m", "\x1b[0m" // Some scanners cannot read light on dark.
	rows, err := phone.QR(link)
	if err != nil {
		return err
	}
	rows = append(rows, rows[0]) // A code has an odd number of rows.
	var picture strings.Builder
	for y := 0; y+1 < len(rows); y += 2 {
		picture.WriteString(blackOnWhite)
		for x := range len(rows[y]) {
			picture.WriteString(halfBlocks[[2]byte{rows[y][x], rows[y+1][x]}])
		}
		picture.WriteString(plain + "\n")
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), picture.String())
	if problem := phone.OutOfReach(link); problem != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), problem)
	}
	return err
}
