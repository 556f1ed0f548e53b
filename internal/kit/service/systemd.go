package service

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// systemd runs services in the user's own instance of systemd.
type systemd struct {
	home string
	uid  int
}

// A service is restarted without end, since what it needs, such as a database, may come up long after a boot.
// With KillMode=mixed it is left to end its own children, and those that remain are killed.
const unitText = `# Written by "aboard service install", which replaces it.
[Unit]
Description=%s
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart=%s
WorkingDirectory=%s/
EnvironmentFile=%s
Restart=on-failure
RestartSec=5
KillMode=mixed

[Install]
WantedBy=default.target
`

// Each of these places has its own rules: see systemd.service(5) and systemd.exec(5).
var (
	unitPath     = strings.NewReplacer("%", "%%")
	unitPattern  = strings.NewReplacer("%", "%%", `\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)
	unitArgument = strings.NewReplacer("%", "%%", "$", "$$", `\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)
	envValue     = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
)

// The user's systemd does not see a shell's XDG variables, so they are not consulted.
func (d systemd) definition(name string) string {
	return filepath.Join(d.home, ".config", "systemd", "user", name+".service")
}

// envFile is outside ~/.config, which many people keep in git.
func (d systemd) envFile(name string) string {
	return filepath.Join(d.home, ".local", "state", "aboard", "services", name+".env")
}

func systemctl(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }

func (systemd) reachable(ctx context.Context) error {
	if _, err := output(ctx, systemctl("show", "--property=Version")...); err != nil {
		return fmt.Errorf("your systemd cannot be reached; log in as this user, and not through su or sudo (%w)", err)
	}
	return nil
}

func (d systemd) install(s Service) (Plan, error) {
	if strings.ContainsAny(s.Command[0], "\"'\\\n\t") {
		return nil, fmt.Errorf("systemd starts no program with a quote or a backslash in its path; move %s",
			s.Command[0])
	}
	words := []string{unitPath.Replace(s.Command[0])} // No variable is expanded in the program's path.
	for _, argument := range s.Command[1:] {
		words = append(words, unitArgument.Replace(argument))
	}
	command := `"` + strings.Join(words, `" "`) + `"`
	unit := fmt.Sprintf(unitText, s.Name, command, unitPath.Replace(s.Dir), unitPattern.Replace(d.envFile(s.Name)))
	return Plan{
		writeFile(d.envFile(s.Name), 0o600, func(masked bool) string { return envText(s.environment(masked)) }),
		writeFile(d.definition(s.Name), 0o644, func(bool) string { return unit }),
		// Lingering starts the user's systemd at boot. Where that takes root, the status says so.
		optional(runCommand("loginctl", "--no-ask-password", "enable-linger", strconv.Itoa(d.uid))),
		runCommand(systemctl("enable", d.definition(s.Name))...),
		runCommand(systemctl("daemon-reload")...),
		runCommand(systemctl("restart", s.Name+".service")...),
	}, nil
}

func envText(env map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		text.WriteString(name + `="` + envValue.Replace(env[name]) + "\"\n")
	}
	return text.String()
}

func (d systemd) remove(name string) Plan {
	return Plan{
		runCommand(systemctl("disable", "--now", name+".service")...),
		deleteFile(d.envFile(name)),
		deleteFile(d.definition(name)),
		runCommand(systemctl("daemon-reload")...),
	}
}

func (d systemd) status(ctx context.Context, name string) Status {
	// These two print their answer, and also fail unless it is yes.
	state, _ := output(ctx, systemctl("is-active", name+".service")...)
	enabled, _ := output(ctx, systemctl("is-enabled", name+".service")...)
	lingers, _ := output(ctx, "loginctl", "show-user", strconv.Itoa(d.uid), "--property=Linger", "--value")
	status := Status{
		Running: state == "active", State: cmp.Or(state, "systemd did not answer"),
		Log: "journalctl --user-unit " + name,
	}
	switch {
	case enabled == "disabled":
		status.Warning = "It is disabled, and will not start after a reboot. Install it again."
	case lingers != "yes":
		status.Warning = fmt.Sprintf("It runs only while you are logged in. "+
			"To have it start at boot, run: sudo loginctl enable-linger %d", d.uid)
	}
	return status
}
