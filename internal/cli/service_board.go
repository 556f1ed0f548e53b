package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/service"
	"aboard/internal/server"
)

// boardStartTime is how long an installed board is given to answer.
const boardStartTime = 30 * time.Second

const installedGreeting = `
Sign in (the link works once, for 15 minutes; "aboard admin link" prints another):

  %s

Connect an agent, from its repository:

  aboard setup claude --url %s
`

func installBoardCommand() *cobra.Command {
	var (
		install installOptions
		serve   serveOptions
	)
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Run the board as a service, and print a sign-in link",
		Long: "Run the board as a service. It takes the flags of `aboard serve`, and its ABOARD_ variables in this\n" +
			"shell. Run it again, with all of your flags, to change them or to restart after an upgrade.",
		Example: `  aboard service install
  aboard service install --listen :7420 --url http://192.168.1.20:7420
  aboard service install run claude`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && adapter.Find(args[0]) != nil {
				return fmt.Errorf("to keep an agent on call, use `aboard service install run %s`", args[0])
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return installBoard(cmd, &install, &serve) },
	}
	serve.addFlags(cmd)
	_ = cmd.Flags().MarkHidden("quiet-start") // A service always has it.
	cmd.PersistentFlags().BoolVar(&install.dryRun, "dry-run", false, "print what would be done, and change nothing")
	cmd.PersistentFlags().StringSliceVar(&install.env, "env", nil,
		"`names` of variables to copy from this shell to a file that only you can read")
	cmd.AddCommand(installAgentCommand(&install))
	return cmd
}

func installBoard(cmd *cobra.Command, install *installOptions, serve *serveOptions) error {
	if err := setFromEnvironment(cmd, cmd.LocalNonPersistentFlags()); err != nil {
		return err
	}
	if _, err := serve.logger(cmd); err != nil {
		return err
	}
	s, err := boardService(cmd, install, &serve.config)
	if err != nil {
		return err
	}
	manager, err := service.Find()
	if err != nil {
		return err
	}
	alone := !install.dryRun && !manager.Status(cmd.Context(), s.Name).Running
	if err := server.Check(cmd.Context(), serve.config, alone); err != nil {
		return err
	}
	if err := install.install(cmd, manager, s); err != nil || install.dryRun {
		return err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), boardStartTime)
	defer cancel()
	silent := server.Await(ctx, serve.config)
	if err := printStatuses(cmd, manager, s.Name); err != nil || silent != nil {
		return errors.New("the board has not answered yet; its log says why")
	}
	link, err := server.Link(cmd.Context(), server.Config{Data: serve.config.Data, Database: serve.config.Database})
	if err != nil {
		return err
	}
	address, _, _ := strings.Cut(link, "/signin#")
	_, err = fmt.Fprintf(cmd.OutOrStdout(), installedGreeting, link, address)
	return err
}

// boardService returns the service that runs `aboard serve` as this shell would.
func boardService(cmd *cobra.Command, install *installOptions, config *server.Config) (service.Service, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return service.Service{}, err
	}
	for _, path := range []*string{&config.Data, &config.TLSCert, &config.TLSKey} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return service.Service{}, err
			}
		}
	}
	s, err := install.newService(cmd, service.BoardName, home, []string{"serve", "--quiet-start"})
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		value := flag.Value.String()
		// The default of --data depends on variables that a service lacks, so it is always given.
		if value == flag.DefValue && flag.Name != "data" || flag.Name == "quiet-start" {
			return
		}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		if flag.Name == "database" || flag.Name == "smtp" {
			s.Secrets[variableOf(flag)] = value
		} else {
			s.Command = append(s.Command, "--"+flag.Name+"="+value)
		}
	})
	for _, variable := range os.Environ() {
		// PostgreSQL's driver completes a URL from PGPASSWORD and the like.
		if name, value, _ := strings.Cut(variable, "="); config.Database != "" && strings.HasPrefix(name, "PG") {
			s.Secrets[name] = value
		}
	}
	return s, err
}
