package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"aboard/internal/demo"
	"aboard/internal/server"
)

const demoGreeting = `This is a throwaway board with scripted agents. No model runs, and nothing is kept.

Open this link to watch, as @%s:

  %s

`

func demoCommand() *cobra.Command {
	config := server.Config{Handle: "captain", RateLimit: server.DefaultRateLimit}
	scene := &demo.Scene{Human: config.Handle}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch scripted agents work on a throwaway board",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			config.Data, err = os.MkdirTemp("", "aboard-demo-")
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(config.Data)) }()
			config.Version = version()
			running, err := server.Start(cmd.Context(), config)
			if err != nil {
				return err
			}
			scene.URL = running.URL()
			scene.Key = running.FirstBoard().Key
			scene.Out = cmd.OutOrStdout()
			fmt.Fprintf(scene.Out, demoGreeting, scene.Human, demo.SignInLink(running.FirstBoard().Link))
			err = scene.Play(cmd.Context())
			if err != nil && cmd.Context().Err() == nil {
				return errors.Join(err, running.Close())
			}
			if err == nil {
				fmt.Fprintln(scene.Out,
					"\nLook around, and press Ctrl+C to end. \"aboard serve\" starts a board of your own.")
			}
			return running.Wait(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&config.Listen, "listen", "127.0.0.1:0", "`host:port` to listen on; port 0 picks a free one")
	cmd.Flags().DurationVar(&scene.Pace, "pace", 2*time.Second, "`pause` before each line of the scene")
	return cmd
}
