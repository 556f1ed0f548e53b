package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// hook sets a client up in a home and a project of its own, and times whole processes there.
func (b *bench) hook() error {
	crew, err := b.startWithAgents("hook", 1)
	if err != nil {
		return err
	}
	home, err := b.tempDir()
	if err != nil {
		return err
	}
	project, err := b.tempDir()
	if err != nil {
		return err
	}
	node := crew[0].node
	env := []string{"HOME=" + home, "ABOARD_URL=" + node.url(), "ABOARD_KEY=" + node.key, "ABOARD_HOOK_TIMEOUT=30s"}
	command := func(prints func(string) bool, program string, args ...string) step {
		return func() (time.Duration, error) {
			cmd := exec.CommandContext(b.ctx, program, args...)
			cmd.Dir, cmd.Env, cmd.Stdin = project, env, strings.NewReader(`{"session_id":"1"}`)
			began := time.Now()
			out, err := cmd.CombinedOutput()
			took := time.Since(began)
			if err == nil && !prints(string(out)) {
				err = errors.New("that is not what it should print")
			}
			if err != nil {
				return 0, fmt.Errorf("%s %s printed %q: %w", program, args[0], out, err)
			}
			return took, nil
		}
	}
	something, nothing := func(out string) bool { return out != "" }, func(out string) bool { return out == "" }
	hook := []string{"hook", "claude", "after-tool"}
	// The first hook reports the welcome message, which shows that it reaches the board.
	for _, prepare := range []step{
		command(something, b.aboard, "setup", "claude"), command(something, b.aboard, hook...),
	} {
		if _, err := prepare(); err != nil {
			return err
		}
	}
	curl := command(func(out string) bool { return strings.Contains(out, noNews) }, "curl", "-fsS",
		"-H", crew[0].headers()[0], "-H", "X-Aboard-Since: off", "-H", crew[0].headers()[1],
		"-d", `{"after":1}`, node.url()+"/v1/inbox")
	f, err := b.compare("A whole process with no news",
		&benchCase{name: "curl", servers: []*process{node}, round: repeat(30, curl)},
		&benchCase{
			name: "aboard hook", servers: []*process{node}, round: repeat(30, command(nothing, b.aboard, hook...)),
		})
	if err != nil {
		return err
	}
	b.atMost("Time of `aboard hook` ÷ `curl`'s", f[1].p50/f[0].p50, 3)
	return nil
}
