// Command aboard is both the board's server and its command-line client.
package main

import (
	"os"

	"aboard/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
