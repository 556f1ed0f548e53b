package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/service"
)

// settingsVariables say where aboard and the agent clients keep their settings and sign-ins, and how text is encoded.
var settingsVariables = []string{
	"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "LANG",
	"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "QWEN_HOME",
}

// modelVariable matches the variables with which a client finds its model, or signs in to it.
var modelVariable = regexp.MustCompile(`_API_KEY$|^(ANTHROPIC|CLAUDE_CODE|OPENAI)_(O?AUTH_TOKEN|BASE_URL)$`)

func installAgentCommand(install *installOptions) *cobra.Command {
	return &cobra.Command{
		Use:   "run CLIENT",
		Short: "Keep this repository's agent on call, as a service",
		Long: "Run `aboard run` here as a service, with the same arguments. Each client in each repository has a\n" +
			"service of its own. It gets this shell's PATH. Name any other variable that it needs with --env.",
		Example: `  aboard service install run claude
  aboard service install run codex --env OPENAI_API_KEY`,
		DisableFlagParsing: true, // Most of them belong to `aboard run`.
		RunE: func(cmd *cobra.Command, args []string) error {
			own, args := splitInstallFlags(args)
			if err := cmd.Flags().Parse(own); err != nil {
				return usageErrorf(cmd, "%w", err)
			}
			if help, _ := cmd.Flags().GetBool("help"); help {
				return cmd.Help()
			}
			s, err := agentService(cmd, install, args)
			if err != nil {
				return err
			}
			manager, err := service.Find()
			if err != nil {
				return err
			}
			if err := install.install(cmd, manager, s); err != nil {
				return err
			}
			warnOfKeysLeftBehind(cmd, s)
			if !install.dryRun {
				_ = printStatuses(cmd, manager, s.Name) // It may still be starting.
			}
			return nil
		},
	}
}

// splitInstallFlags separates the flags of `aboard service install` from the arguments of `aboard run`.
func splitInstallFlags(args []string) (own, rest []string) {
	for i := 0; i < len(args); i++ {
		switch name, _, _ := strings.Cut(args[i], "="); {
		case args[i] == "--":
			return own, append(rest, args[i:]...)
		case args[i] == "--env" && i+1 < len(args):
			own = append(own, args[i], args[i+1])
			i++
		case name == "--env" || name == "--dry-run" || name == "--help" || name == "-h":
			own = append(own, args[i])
		default:
			rest = append(rest, args[i])
		}
	}
	return own, rest
}

// agentService returns the service that runs `aboard run` here. It refuses one that could only fail.
func agentService(cmd *cobra.Command, install *installOptions, args []string) (service.Service, error) {
	dir, err := os.Getwd()
	if err != nil {
		return service.Service{}, err
	}
	client, err := checkRun(cmd, args)
	if err != nil {
		return service.Service{}, err
	}
	checkout := saved.AgentCheckout(dir)
	s, err := install.newService(cmd, service.AgentName(client, checkout.Root), dir, append([]string{"run"}, args...))
	for _, name := range settingsVariables {
		if value := os.Getenv(name); value != "" {
			s.Env[name] = value
		}
	}
	// A client starts aboard by name. A relative entry would run the repository's own files.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(d string) bool { return !filepath.IsAbs(d) })
	if own := filepath.Dir(s.Command[0]); !slices.Contains(path, own) {
		path = append(path, own)
	}
	s.Env["PATH"] = strings.Join(path, string(filepath.ListSeparator))
	return s, err
}

// checkRun has `aboard run` make the checks of its start, and returns the name of the client that it would start.
func checkRun(cmd *cobra.Command, args []string) (string, error) {
	run, _, err := cmd.Root().Find([]string{"run"})
	if err != nil {
		return "", err
	}
	run.SetContext(cmd.Context())
	if err := run.ParseFlags(args); err != nil {
		return "", run.FlagErrorFunc()(run, err)
	}
	words := run.Flags().Args()
	if err := run.PreRunE(run, words); err != nil {
		return "", err
	}
	if len(words) == 0 || run.ArgsLenAtDash() == 0 {
		return "agent", nil
	}
	return adapter.Find(words[0]).Name, nil
}

// warnOfKeysLeftBehind names the model variables that a client would have in this shell, and lacks in the service.
func warnOfKeysLeftBehind(cmd *cobra.Command, s service.Service) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if _, given := s.Secrets[name]; !given && modelVariable.MatchString(name) {
			fmt.Fprintf(cmd.ErrOrStderr(),
				"The service does not get %s. If its client needs that, add --env %[1]s.\n", name)
		}
	}
}
