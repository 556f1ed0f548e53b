package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/natefinch/atomic"
)

// Plan is the steps that install or remove a service.
type Plan []step

type step struct {
	shown string // holds no secret
	do    func(context.Context) error
}

// String describes each step, with the secrets hidden.
func (p Plan) String() string {
	var text strings.Builder
	for _, step := range p {
		text.WriteString(step.shown + "\n")
	}
	return text.String()
}

// writeFile is a step that replaces a file with what content gives. The file is never more readable than mode.
func writeFile(path string, mode fs.FileMode, content func(masked bool) string) step {
	shown := fmt.Sprintf("Write %s, with mode %o:\n%s", path, mode, content(true))
	return step{strings.ReplaceAll(strings.TrimSpace(shown), "\n", "\n    "), func(context.Context) error {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		// The new file is private, unless it takes the mode of one that it replaces.
		if err := os.Chmod(path, mode); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := atomic.WriteFile(path, strings.NewReader(content(false))); err != nil {
			return err
		}
		return os.Chmod(path, mode)
	}}
}

func deleteFile(path string) step {
	return step{"Delete " + path, func(context.Context) error {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}}
}

func runCommand(command ...string) step {
	return step{"Run " + shellquote.Join(command...), func(ctx context.Context) error {
		_, err := output(ctx, command...)
		return err
	}}
}

// optional makes a step's failure no failure of its plan.
func optional(s step) step {
	return step{s.shown, func(ctx context.Context) error {
		_ = s.do(ctx)
		return ctx.Err()
	}}
}

// output runs a command. Its error quotes what the command complained of.
func output(ctx context.Context, command ...string) (string, error) {
	out, err := exec.CommandContext(ctx, command[0], command[1:]...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", shellquote.Join(command...), err)
	}
	return strings.TrimSpace(string(out)), err
}
