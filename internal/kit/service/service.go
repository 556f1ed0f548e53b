// Package service keeps a command running for the current user, under systemd or launchd.
//
// [Find] gives the machine's [Manager]. It makes a [Plan] to install or remove a [Service], which can be shown or
// applied. Only the user can read the files that hold a service's environment.
//
// It does not use kardianos/service, which leaves % and $ unescaped in a unit, writes the environment to a file that
// anyone can read, hangs a user's unit on a target that a user's systemd lacks, and has no dry run or reinstall.
package service

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"aboard/internal/handle"
	"aboard/internal/kit/saved"
	"aboard/internal/secret"
)

// BoardName is the name of the service that runs the board.
const BoardName = "aboard"

const agentPrefix = "aboard-run-"

// AgentName is the name of the service that keeps a client on call in a checkout.
func AgentName(client, checkout string) string {
	return agentPrefix + handle.Slug(client+"-"+filepath.Base(checkout)) + "-" + saved.Hash(client, checkout)[:6]
}

// Service is a command to keep running.
type Service struct {
	Name string
	// Command is the program's absolute path and its arguments. Other users can see them.
	Command []string
	Dir     string
	// Env and Secrets are its environment. The values of Secrets are never shown.
	Env, Secrets map[string]string
}

// check refuses what would leak, or could not be written in a service's files.
func (s Service) check() error {
	for _, word := range s.Command {
		if what, found := secret.Detect(word); found {
			return fmt.Errorf("an argument looks like %s, which other users could see in the process list; "+
				"put it in a variable, and name that with --env", what)
		}
	}
	env := s.environment(false)
	for name := range env {
		if !regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name) {
			return fmt.Errorf("%q is not the name of a variable", name)
		}
	}
	control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	for _, text := range slices.AppendSeq(slices.Clone(s.Command), maps.Values(env)) {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, control) {
			return errors.New("an argument or a variable has a control character, or is not UTF-8")
		}
	}
	if !utf8.ValidString(s.Dir) || strings.ContainsFunc(s.Dir, unicode.IsControl) {
		return fmt.Errorf("a service cannot run in %q, which has a control character or is not UTF-8", s.Dir)
	}
	return nil
}

// environment returns all of the service's variables, for showing if masked is set.
func (s Service) environment(masked bool) map[string]string {
	env := map[string]string{}
	maps.Copy(env, s.Env)
	for name, value := range s.Secrets {
		if masked {
			value = "(hidden)"
		}
		env[name] = value
	}
	return env
}

// Find returns the manager of this machine, for the current user.
func Find() (*Manager, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "darwin" {
		return &Manager{launchd{home, os.Getuid()}}, nil
	}
	if _, err := exec.LookPath("systemctl"); err != nil {
		return nil, errors.New("this machine has neither systemd nor launchd; " +
			"have its own supervisor run `aboard serve --quiet-start` or `aboard run`")
	}
	return &Manager{systemd{home, os.Getuid()}}, nil
}

// Program returns the path by which a service starts this program. It prefers the one on PATH, which may be a link
// that an upgrade keeps.
func Program() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("aboard"); err == nil && sameFile(onPath, program) {
		program = onPath
	}
	if strings.Contains(program, "/go-build") && filepath.Base(program) == "aboard" {
		return "", errors.New("`go run` does not keep its program; run `go install ./cmd/aboard`, and use that one")
	}
	return program, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
