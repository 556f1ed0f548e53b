package cli

import (
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aboard/internal/server"
)

// serveOptions are the flags of `aboard serve`.
type serveOptions struct {
	config        server.Config
	level, format string
}

func serveCommand() *cobra.Command {
	var serve serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a board",
		Long: `Run a board. The first start makes it, and prints a sign-in link and the boarding key.

Every flag is also a variable: --rate-limit is ABOARD_RATE_LIMIT.`,
		Args:    cobra.NoArgs,
		PreRunE: flagsFromEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			config := serve.config
			config.Log, err = serve.logger(cmd)
			if err != nil {
				return err
			}
			config.Console = cmd.OutOrStdout()
			config.Version = version()
			running, err := server.Start(cmd.Context(), config)
			if err != nil {
				return err
			}
			return running.Wait(cmd.Context())
		},
	}
	serve.addFlags(cmd)
	return cmd
}

func (o *serveOptions) addFlags(cmd *cobra.Command) {
	config := &o.config
	addStoreFlags(cmd, config)
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", server.DefaultListen, "`host:port` to listen on")
	flags.StringVar(&config.URL, "url", "", "public `URL` of the board, for links (default: the listening address)")
	flags.StringVar(&config.Email, "email", "", "the owner's email `address`, at the first start")
	flags.StringVar(&config.Handle, "handle", "",
		"the owner's `handle`, at the first start (default: from the login name)")
	flags.StringVar(&config.SMTP, "smtp", "", "smtp:// `URL` for sending sign-in links (default: print them here)")
	flags.BoolVar(&config.OpenSignup, "open-signup", false, "let anyone sign up for a board of their own")
	flags.IntVar(&config.RateLimit, "rate-limit", server.DefaultRateLimit,
		"`requests` a second for each actor; 0 turns rate limits off")
	flags.IntVar(&config.FileQuota, "file-quota", server.DefaultFileQuota, "`MiB` of files that one board can have")
	flags.StringSliceVar(&config.WebhookAllow, "webhook-allow", nil, "private `CIDRs` that webhooks may reach")
	flags.StringSliceVar(&config.ClientNames, "client-names", nil,
		"more `names` of agent clients, for <client>-<project> handles")
	flags.StringSliceVar(&config.AllowHosts, "allow-host", nil, "host `names` to answer to besides that of --url")
	flags.StringSliceVar(&config.TrustedProxies, "trusted-proxy", nil,
		"`CIDRs` of proxies whose X-Forwarded-For is believed")
	flags.StringVar(&config.TLSCert, "tls-cert", "", "serve HTTPS with this PEM certificate `file`")
	flags.StringVar(&config.TLSKey, "tls-key", "", "PEM key `file` of --tls-cert")
	flags.StringVar(&config.MetricsListen, "metrics-listen", "", "`host:port` for Prometheus metrics (default: none)")
	flags.BoolVar(&config.QuietStart, "quiet-start", false,
		"print no boarding key or sign-in link at the first start, for output that is kept as a log")
	flags.StringVar(&o.level, "log-level", "info", "`level`: debug (every request), info, warn or error")
	flags.StringVar(&o.format, "log-format", "text", "`format`: text or json")
}

func (o *serveOptions) logger(cmd *cobra.Command) (*slog.Logger, error) {
	var minLevel slog.Level
	if minLevel.UnmarshalText([]byte(o.level)) != nil {
		return nil, usageErrorf(cmd, "--log-level takes debug, info, warn or error")
	}
	options := &slog.HandlerOptions{Level: minLevel}
	switch strings.ToLower(o.format) {
	case "text":
		return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options)), nil
	}
	return nil, usageErrorf(cmd, "--log-format takes text or json")
}

// addStoreFlags adds the flags that say where a board is kept.
func addStoreFlags(cmd *cobra.Command, config *server.Config) {
	cmd.Flags().StringVar(&config.Data, "data", server.DefaultData(), "`directory` of the SQLite store")
	cmd.Flags().StringVar(&config.Database, "database", "", "postgres:// `URL`, in place of SQLite")
}

// flagsFromEnvironment gives each flag that was not typed the value of its ABOARD_ variable.
func flagsFromEnvironment(cmd *cobra.Command, _ []string) error {
	return setFromEnvironment(cmd, cmd.Flags())
}

func variableOf(flag *pflag.Flag) string {
	return "ABOARD_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

func setFromEnvironment(cmd *cobra.Command, flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := variableOf(flag)
		value := strings.TrimSpace(os.Getenv(name))
		if flag.Changed || value == "" {
			return
		}
		if cause := flag.Value.Set(value); cause != nil {
			err = errors.Join(err, usageErrorf(cmd, "%s=%q is not a value that --%s takes (%s)",
				name, value, flag.Name, flag.Value.Type()))
		}
	})
	return err
}
