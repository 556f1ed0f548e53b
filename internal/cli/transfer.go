package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"aboard/internal/server"
)

// transferCommands copy a whole store. They open it themselves, and need no server.
func transferCommands() []*cobra.Command {
	return []*cobra.Command{backupCommand(), exportCommand(), importCommand()}
}

func storeCommand(
	cmd *cobra.Command, run func(cmd *cobra.Command, config server.Config, file string) error,
) *cobra.Command {
	var config server.Config
	addStoreFlags(cmd, &config)
	cmd.Args = namedArgs("FILE")
	cmd.PreRunE = flagsFromEnvironment
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd, config, args[0]) }
	return cmd
}

func backupCommand() *cobra.Command {
	return withOverwriteFlag(storeCommand(&cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite store, even while it is being served",
		Long: `Copy the SQLite store as it is at one moment, even while it is being served.
"aboard admin import FILE" restores the copy.`,
	}, func(cmd *cobra.Command, config server.Config, file string) error {
		if file == "-" {
			return usageErrorf(cmd, `a backup goes to a file; "aboard admin export -" writes to standard output`)
		}
		err := saveFile(cmd, file, func(temp *os.File) error {
			return server.Backup(cmd.Context(), config, temp.Name())
		})
		if err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "Backed up to %s.\n", file)
		}
		return err
	}))
}

func exportCommand() *cobra.Command {
	return withOverwriteFlag(storeCommand(&cobra.Command{
		Use:   "export FILE",
		Short: "Write the whole store to a file that either engine can import",
		Long: `Write the whole store, as it is at one moment, to a file that either engine can import.
It holds every board, private threads and webhooks' secrets too. FILE may be - for standard output.`,
	}, func(cmd *cobra.Command, config server.Config, file string) error {
		p := newProgress(cmd, "Exported")
		return p.finish(save(cmd, file, func(out io.Writer) error {
			return server.Export(cmd.Context(), config, out, p.advance)
		}))
	}))
}

func importCommand() *cobra.Command {
	return storeCommand(&cobra.Command{
		Use:        "import FILE",
		SuggestFor: []string{"restore"},
		Short:      "Restore a backup or an export into an empty store",
		Long: `Fill an empty store from an export or a backup: all of it, or nothing if the file is damaged.
Tokens, sign-ins and cursors work as before. FILE may be - for standard input.`,
	}, func(cmd *cobra.Command, config server.Config, file string) error {
		in := cmd.InOrStdin()
		if file != "-" {
			opened, err := os.Open(file)
			if err != nil {
				return err
			}
			defer opened.Close()
			in = opened
		}
		p := newProgress(cmd, "Imported")
		if err := p.finish(server.Import(cmd.Context(), config, in, p.advance)); err != nil {
			return fmt.Errorf("nothing was imported: %w", err)
		}
		return nil
	})
}

// withOverwriteFlag adds the --overwrite flag that saveFile reads.
func withOverwriteFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("overwrite", false, "replace the file if it exists, once the new one is whole")
	return cmd
}

// save writes to standard output if the name is a dash, and otherwise as saveFile does.
func save(cmd *cobra.Command, name string, write func(io.Writer) error) error {
	if name == "-" {
		return write(cmd.OutOrStdout())
	}
	return saveFile(cmd, name, func(temp *os.File) error { return write(temp) })
}

// saveFile writes to a private temporary file, syncs it, and atomically renames it to name.
func saveFile(cmd *cobra.Command, name string, write func(temp *os.File) error) error {
	if old, err := os.Lstat(name); err == nil {
		switch {
		case !old.Mode().IsRegular():
			return fmt.Errorf("%s is not a plain file; give the name of a file to make", name)
		case server.InStore(name):
			return fmt.Errorf("%s is part of a board's store; give another name", name)
		case !isSet(cmd, "overwrite"):
			return fmt.Errorf("%s exists; give another name, or --overwrite", name)
		}
	}
	temp, err := os.CreateTemp(filepath.Dir(name), "."+strings.TrimPrefix(filepath.Base(name), ".")+".*")
	if err != nil {
		return fmt.Errorf("make a file in %s: %w", filepath.Dir(name), errors.Unwrap(err))
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(write(temp), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(temp.Name(), name)
}

// progressInterval keeps a long transfer's progress short enough for a log.
const progressInterval = 2 * time.Second

// progress shows a transfer's progress on standard error.
type progress struct {
	out   io.Writer
	verb  string
	rows  int64
	shown time.Time
}

func newProgress(cmd *cobra.Command, verb string) *progress {
	return &progress{out: cmd.ErrOrStderr(), verb: verb, shown: time.Now()}
}

func (p *progress) advance(done, total int64) {
	p.rows = done
	if time.Since(p.shown) >= progressInterval {
		p.shown = time.Now()
		fmt.Fprintf(p.out, "%3d%%  %d of %d rows\n", 100*done/max(total, done), done, total)
	}
}

func (p *progress) finish(err error) error {
	if err == nil {
		fmt.Fprintf(p.out, "%s %d rows.\n", p.verb, p.rows)
	}
	return err
}
