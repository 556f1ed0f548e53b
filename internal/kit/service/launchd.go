package service

import (
	"context"
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

// launchd runs services as the user's launch agents, which start when the user logs in.
type launchd struct {
	home string
	uid  int
}

const plistText = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>%s
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>WorkingDirectory</key>%s
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>StandardOutPath</key>%[5]s
  <key>StandardErrorPath</key>%[5]s
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`

func label(name string) string { return "local." + name }

func (d launchd) domain() string { return fmt.Sprint("gui/", d.uid) }

func (d launchd) target(name string) string { return d.domain() + "/" + label(name) }

func (d launchd) definition(name string) string {
	return filepath.Join(d.home, "Library", "LaunchAgents", label(name)+".plist")
}

func (d launchd) logFile(name string) string {
	return filepath.Join(d.home, "Library", "Logs", "aboard", name+".log")
}

func (d launchd) reachable(ctx context.Context) error {
	if _, err := output(ctx, "launchctl", "print", d.domain()); err != nil {
		return fmt.Errorf("launchd runs your services only while you are logged in at this Mac's screen (%w)", err)
	}
	return nil
}

func (d launchd) install(s Service) (Plan, error) {
	logs := filepath.Dir(d.logFile(s.Name))
	return Plan{
		{"Make " + logs + ", with mode 700", func(context.Context) error { return os.MkdirAll(logs, 0o700) }},
		writeFile(d.definition(s.Name), 0o600, func(masked bool) string { return d.plist(s, masked) }),
		d.unload(s.Name),
		runCommand("launchctl", "enable", d.target(s.Name)),
		runCommand("launchctl", "bootstrap", d.domain(), d.definition(s.Name)),
	}, nil
}

func (d launchd) plist(s Service, masked bool) string {
	var arguments, variables strings.Builder
	for _, argument := range s.Command {
		arguments.WriteString("    " + plistString(argument) + "\n")
	}
	env := s.environment(masked)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables.WriteString("    <key>" + name + "</key>" + plistString(env[name]) + "\n")
	}
	return fmt.Sprintf(plistText, plistString(label(s.Name)), &arguments, plistString(s.Dir), &variables,
		plistString(d.logFile(s.Name)))
}

func plistString(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A builder takes every write.
	return "<string>" + escaped.String() + "</string>"
}

// unload is a step that stops a service if it is loaded. It waits, because bootout can return while the service is
// still stopping, and launchd refuses to load it again until then.
func (d launchd) unload(name string) step {
	bootout := runCommand("launchctl", "bootout", d.target(name))
	return step{bootout.shown, func(ctx context.Context) error {
		refusal := bootout.do(ctx)
		for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
			if _, err := output(ctx, "launchctl", "print", d.target(name)); err != nil {
				return ctx.Err()
			}
			time.Sleep(100 * time.Millisecond)
		}
		if refusal != nil {
			return refusal
		}
		return fmt.Errorf("%s has not stopped yet; try again", name)
	}}
}

func (d launchd) remove(name string) Plan {
	return Plan{d.unload(name), deleteFile(d.definition(name))}
}

func (d launchd) status(ctx context.Context, name string) Status {
	status := Status{State: "not loaded", Log: shellquote.Join("tail", d.logFile(name))}
	if printed, err := output(ctx, "launchctl", "print", d.target(name)); err == nil {
		status.State = "loaded"
		// The first state is the service's own.
		if state := regexp.MustCompile(`(?m)^\s*state = (.+)$`).FindStringSubmatch(printed); state != nil {
			status.Running = state[1] == "running"
		}
	}
	return status
}
