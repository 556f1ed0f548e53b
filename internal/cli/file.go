package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

func fileCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "file ID",
		Short: "Fetch a message's file",
		Long: "Write a message's file to standard output, or save it with -o. " +
			"If that is a directory, the file gets its own name there.",
		Example: "  aboard file ID -o /tmp/build.log\n  aboard file ID | git apply",
		Args:    namedArgs("ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			conn, err := open(cmd)
			if err != nil {
				return err
			}
			file, data, err := conn.Download(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer data.Close()
			return writeFile(cmd, file, data, cmp.Or(output, "-"))
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `path` to save it at")
	addConnectionFlags(cmd)
	return withOverwriteFlag(cmd)
}

func writeFile(cmd *cobra.Command, file wire.File, data io.Reader, path string) error {
	copyTo := func(out io.Writer) error {
		if _, err := io.Copy(out, data); err != nil {
			return fmt.Errorf("the file did not arrive whole: %w", err)
		}
		return nil
	}
	// Its bytes could control a terminal.
	if out, ok := cmd.OutOrStdout().(*os.File); ok && path == "-" && term.IsTerminal(int(out.Fd())) {
		if !file.IsText() {
			return fmt.Errorf("%q is not text; save it with -o PATH", file.Name)
		}
		var text bytes.Buffer
		if err := copyTo(&text); err != nil {
			return err
		}
		return printText(cmd, text.String())
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
		if !filepath.IsLocal(file.Name) || filepath.Base(file.Name) != file.Name {
			return fmt.Errorf("%q cannot be a file's name here; give -o a whole path", file.Name)
		}
		path = filepath.Join(path, file.Name)
	}
	if err := save(cmd, path, copyTo); err != nil || path == "-" {
		return err
	}
	return printText(cmd, fmt.Sprintf("Saved %s as %q.", render.Size(file.Size), path))
}

// uploadFiles sends the files at some paths, and returns their ids. It reads them all before it sends any.
func uploadFiles(cmd *cobra.Command, c *client.Client, paths []string, allowSecret bool) (ids []string, err error) {
	if len(paths) > wire.MaxFiles {
		return nil, usageErrorf(cmd, "a message takes at most %d files", wire.MaxFiles)
	}
	contents := make([][]byte, len(paths))
	for i, path := range paths {
		if contents[i], err = readUpload(cmd, path); err != nil {
			return nil, err
		}
	}
	quiet := *c
	quiet.SinceOff = true // The news is for the answer to the post.
	for i, path := range paths {
		file := wire.NewFile{Name: filepath.Base(path), AllowSecret: allowSecret}
		if path == "-" {
			file.Name = "input"
		}
		sent, err := quiet.Upload(cmd.Context(), file,
			io.NewSectionReader(bytes.NewReader(contents[i]), 0, int64(len(contents[i]))))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		ids = append(ids, sent.File.ID)
	}
	return ids, nil
}

func readUpload(cmd *cobra.Command, path string) ([]byte, error) {
	in := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, wire.MaxFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0:
		return nil, fmt.Errorf("%s is empty, so nothing was posted", path)
	case len(data) > wire.MaxFileBytes:
		return nil, fmt.Errorf("%s is over 10 MiB, so nothing was posted; compress it, or send a part", path)
	}
	return data, nil
}
