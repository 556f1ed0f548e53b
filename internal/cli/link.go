package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"aboard/internal/server"
)

func linkCommand() *cobra.Command {
	var (
		config server.Config
		qr     bool
	)
	cmd := &cobra.Command{
		Use:   "link",
		Short: "Print a sign-in link",
		Long: `Print a sign-in link for the board's owner, or for --email. An unknown address is
signed up, with a board of its own. This opens the store, and works beside a running server.`,
		Args:    cobra.NoArgs,
		PreRunE: flagsFromEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			link, err := server.Link(cmd.Context(), config)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), link); err != nil || !qr {
				return err
			}
			return printQR(cmd, link)
		},
	}
	addStoreFlags(cmd, &config)
	cmd.Flags().StringVar(&config.Email, "email", "", "the person's `address` (default: the owner)")
	cmd.Flags().StringVar(&config.Handle, "handle", "", "the `handle` for an address that is new")
	cmd.Flags().BoolVar(&qr, "qr", false, "also draw the link as a QR code, for a phone")
	return cmd
}
