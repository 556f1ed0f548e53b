package cli

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestAVariableSetsAFlagThatWasNotTyped(t *testing.T) {
	t.Setenv("ABOARD_LISTEN", "127.0.0.1:1")
	t.Setenv("ABOARD_RATE_LIMIT", " 0\r")
	t.Setenv("ABOARD_OPEN_SIGNUP", "TRUE")
	t.Setenv("ABOARD_WEBHOOK_ALLOW", "10.0.0.0/8,192.168.0.0/16")
	cmd := serveCommand()
	if err := cmd.ParseFlags([]string{"--listen", "127.0.0.1:2"}); err != nil {
		t.Fatal(err)
	}
	if err := flagsFromEnvironment(cmd, nil); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"listen":        "127.0.0.1:2",
		"rate-limit":    "0",
		"open-signup":   "true",
		"webhook-allow": "[10.0.0.0/8,192.168.0.0/16]",
	} {
		if got := cmd.Flag(name).Value.String(); got != want {
			t.Errorf("--%s is %s, want %s", name, got, want)
		}
	}

	t.Setenv("ABOARD_RATE_LIMIT", "lots")
	err := flagsFromEnvironment(serveCommand(), nil)
	if exitStatus(err, io.Discard) != statusUsage || !strings.Contains(err.Error(), "ABOARD_RATE_LIMIT") {
		t.Errorf("a bad variable gave %v", err)
	}
}

func TestTheManualNamesEveryFlagOfServe(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	serveCommand().Flags().VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(string(page), "| `--"+flag.Name) {
			t.Errorf("docs/configuration.md has no row for --%s", flag.Name)
		}
	})
}
