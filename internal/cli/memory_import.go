package cli

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/kit/repo"
	"aboard/internal/wire"
)

// addImport gives remember its --import flag, which makes another call with the place and the title in r.
func addImport(cmd *cobra.Command, r *wire.Remember) *cobra.Command {
	file := cmd.Flags().String("import", "", "save this markdown `FILE` as pages; run it again when the file changes")
	cmd.MarkFlagsMutuallyExclusive("import", "if-version")
	cmd.MarkFlagsMutuallyExclusive("import", "id")
	importFile := runAPI(func(ctx context.Context, c *client.Client, _ []string) (*wire.ImportedPages, error) {
		text, err := readFile(*file)
		if err != nil {
			return nil, err
		}
		name := r.Title
		if name == "" {
			name = nameInRepository(ctx, *file)
		}
		return c.ImportPages(ctx,
			wire.ImportPages{Name: name, Text: text, Channel: r.Channel, Shelf: r.Shelf, Owner: r.Owner})
	}, render.ImportedPages)
	checkText, saveText := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("import") {
			return namedArgs()(cmd, args)
		}
		return checkText(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("import") {
			return importFile(cmd, args)
		}
		return saveText(cmd, args)
	}
	return cmd
}

func readFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", fmt.Errorf("import: %w", err)
	}
	defer file.Close()
	return decodeText(file, name)
}

// nameInRepository names a file alike in every clone and worktree, as in acme/shop/CLAUDE.md.
func nameInRepository(ctx context.Context, file string) string {
	file = repo.RealPath(file)
	checkout := repo.Find(filepath.Dir(file))
	inside, _ := checkout.Relative(file)
	origin := strings.Split(checkout.Origin(ctx), "/")
	return path.Join(path.Join(origin[max(0, len(origin)-2):]...), inside)
}
