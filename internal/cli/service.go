package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/kit/service"
)

func serviceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "service",
		Short: "Keep the board, or an agent on call, running across reboots",
		Long:  "Run the board, or `aboard run`, as a service of your own user, under systemd or launchd.",
	}
	cmd.AddCommand(installBoardCommand(), serviceStatusCommand(), removeServiceCommand())
	return cmd
}

// installOptions are the flags that every kind of service is installed with.
type installOptions struct {
	dryRun bool
	env    []string
}

// newService returns a service that runs this program, with the variables that --env names.
func (o *installOptions) newService(cmd *cobra.Command, name, dir string, args []string) (service.Service, error) {
	program, err := service.Program()
	s := service.Service{
		Name: name, Dir: dir, Command: append([]string{program}, args...),
		Env: map[string]string{}, Secrets: map[string]string{},
	}
	for _, name := range o.env {
		if strings.Contains(name, "=") {
			return s, usageErrorf(cmd, "--env takes only the name of a variable that is set in this shell")
		}
		value, set := os.LookupEnv(name)
		if !set {
			return s, usageErrorf(cmd, "--env names a variable that is not set in this shell")
		}
		s.Secrets[name] = value
	}
	return s, err
}

// install installs a service, or with --dry-run prints how it would.
func (o *installOptions) install(cmd *cobra.Command, manager *service.Manager, s service.Service) error {
	plan, err := manager.Install(s)
	if err != nil {
		return err
	}
	done := "Installed the service " + s.Name + "."
	if slices.Contains(manager.Installed(), s.Name) {
		done = "Replaced the service " + s.Name + ". It has only the flags and variables that you gave this time."
	}
	return applyPlan(cmd, manager, plan, o.dryRun, done)
}

func applyPlan(cmd *cobra.Command, manager *service.Manager, plan service.Plan, dryRun bool, done string) error {
	if dryRun {
		done = plan.String() + "Nothing was changed."
	} else if err := manager.Apply(cmd.Context(), plan); err != nil {
		return err
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), done)
	return err
}

// printStatuses prints how each service is doing, and fails unless all are running.
func printStatuses(cmd *cobra.Command, manager *service.Manager, names ...string) (err error) {
	for _, name := range names {
		status := manager.Status(cmd.Context(), name)
		fmt.Fprintf(cmd.OutOrStdout(), "%s is %s.\n  Its log: %s\n", name, status.State, status.Log)
		if status.Warning != "" {
			fmt.Fprintf(cmd.OutOrStdout(), "  %s\n", status.Warning)
		}
		if !status.Running {
			err = silentExit(statusFailed)
		}
	}
	return err
}

func serviceStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "List the services, and fail unless all are running",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			manager, err := service.Find()
			if err != nil {
				return err
			}
			names := manager.Installed()
			if len(names) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "No service is installed. `aboard service install` runs the board.")
				return silentExit(statusFailed)
			}
			return printStatuses(cmd, manager, names...)
		},
	}
}

func removeServiceCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "remove [NAME]",
		Short: "Stop the board's service, or the one with this name, and remove it",
		Long:  "Stop a service and remove it. The board's data stays. `aboard service status` lists the names.",
		Args:  namedArgs("[NAME]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			manager, err := service.Find()
			if err != nil {
				return err
			}
			name, installed := append(args, service.BoardName)[0], manager.Installed()
			if slices.Contains(installed, name) {
				return applyPlan(cmd, manager, manager.Remove(name), dryRun, "Removed the service "+name+".")
			}
			if len(installed) > 0 {
				return fmt.Errorf("no service is named %q; there is %s", name, strings.Join(installed, ", "))
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "No service is installed.")
			return err
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print what would be done, and change nothing")
	return cmd
}
