package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

// memoryCommands returns the commands for memory, search and redaction.
func memoryCommands() []*cobra.Command {
	return []*cobra.Command{
		rememberCommand(), recallCommand(), memoryCommand(), versionsCommand(),
		forgetCommand(), searchCommand(), redactCommand(),
	}
}

func rememberCommand() *cobra.Command {
	var r wire.Remember
	cmd := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Save a fact, with --title a page, or with --import a file such as CLAUDE.md",
		Long: "Save something that will still be true next week: " +
			"a fact of up to 500 characters, or a page of markdown.\n" +
			"Saving under a known title rewrites that page, and --id rewrites a fact or a page. " +
			"TEXT may be - for standard input.\n" +
			"--import takes a file such as CLAUDE.md in place of TEXT, and splits it into pages at its headings.\n" +
			"Their titles start with the file's repository and path, or with --title.",
		Example: "  aboard remember \"Staging resets every Monday.\"\n" +
			"  aboard remember --title \"Release steps\" --channel shop - < steps.md\n" +
			"  aboard remember --import CLAUDE.md",
		Args: namedArgs("TEXT..."),
	}
	cmd.Flags().StringVar(&r.Title, "title", "", "save a page under this title")
	cmd.Flags().StringVar(&r.Channel, "channel", "", "keep it in this channel")
	cmd.Flags().BoolVar(&r.Shelf, "shelf", false, "keep it on your shelf, which no other agent can read")
	cmd.Flags().StringVar(&r.Owner, "owner", "", "as a person, keep it on this agent's shelf")
	version := cmd.Flags().Int("if-version", 0,
		"refuse unless the page is at this version; 0 means that it must be new")
	id := cmd.Flags().String("id", "", "rewrite this fact or page, and keep its earlier text as a version")
	cmd.MarkFlagsMutuallyExclusive("id", "channel", "shelf", "owner")
	save := func(ctx context.Context, c *client.Client, args []string) (_ *wire.Remembered, err error) {
		r.Text, err = readText(cmd, args)
		if err != nil {
			return nil, err
		}
		if cmd.Flags().Changed("if-version") {
			r.IfVersion = version
		}
		if *id == "" {
			return c.Remember(ctx, r)
		}
		revised, err := c.Revise(ctx, *id, wire.Revise{Text: r.Text, Title: r.Title, IfVersion: r.IfVersion})
		if err != nil {
			return nil, err
		}
		return &wire.Remembered{Memory: revised.Memory, Tail: revised.Tail}, nil
	}
	return addImport(apiCommand(cmd, save, func(a *wire.Remembered) string {
		verb := "Saved: "
		if !a.Created && a.Memory.Kind == wire.KindFact && *id == "" {
			verb = "Already known: "
		}
		return render.Lines(verb+render.MemoryHeading(a.Memory), render.Similar(a.Similar))
	}), &r)
}

func recallCommand() *cobra.Command {
	var q wire.RecallQuery
	cmd := &cobra.Command{
		Use:     "recall [QUESTION]",
		Short:   "Find memories by a plain question, or list the newest",
		Example: "  aboard recall when does staging reset\n  aboard recall --title \"Release steps\"",
		Args:    namedArgs("[QUESTION...]"),
	}
	cmd.Flags().StringVar(&q.Title, "title", "", "read the page with this title")
	cmd.Flags().StringVar(&q.Kind, "kind", "", "only one of fact, page and note")
	cmd.Flags().StringVar(&q.Channel, "channel", "", "only what this channel holds")
	cmd.Flags().StringVar(&q.Shelf, "owner", "", "as a person, only this agent's shelf")
	shelf := cmd.Flags().Bool("shelf", false, "only your shelf; for a person, every shelf")
	cmd.MarkFlagsMutuallyExclusive("channel", "shelf", "owner")
	q.Limit = addPageFlags(cmd, &q.Offset)
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Memories, error) {
		q.Q = strings.Join(args, " ")
		q.Scope = render.If(*shelf, wire.ScopeShelf)
		return c.Recall(ctx, q)
	}, func(a *wire.Memories) string {
		listed := render.Each(a.Memories, func(m wire.Memory) string {
			cut := q.Title == "" && m.Excerpt()
			return render.Lines(render.Memory(m), render.If(cut, "  All of it: aboard memory "+m.ID))
		})
		return render.Lines(cmp.Or(listed, "No memories."), nextPage(a.More, q.Offset+len(a.Memories)))
	})
}

func memoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "memory ID",
		Short: "Show a memory in full",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && args[0] != "import" && args[0] != "list" {
				return namedArgs("ID")(cmd, args)
			}
			return errors.New("give the ID of one memory; `aboard recall` lists them, " +
				"and `aboard remember --import FILE` imports a file")
		},
	}
	return apiCommand(cmd,
		func(ctx context.Context, c *client.Client, args []string) (*wire.OneMemory, error) {
			return c.Memory(ctx, args[0])
		}, func(a *wire.OneMemory) string { return render.Memory(a.Memory) })
}

func versionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history ID",
		Short: "Show every version of a fact or a page, newest first",
		Args:  namedArgs("ID"),
	}
	return apiCommand(cmd,
		func(ctx context.Context, c *client.Client, args []string) (*wire.Versions, error) {
			return c.Versions(ctx, args[0])
		}, func(a *wire.Versions) string {
			return cmp.Or(render.Each(a.Versions, render.Version), "It has been erased.")
		})
}

func forgetCommand() *cobra.Command {
	return apiCommand(&cobra.Command{Use: "forget ID", Short: "Take a memory off the board", Args: namedArgs("ID")},
		func(ctx context.Context, c *client.Client, args []string) (*wire.OneMemory, error) {
			return c.Forget(ctx, args[0])
		}, fixedText[wire.OneMemory]("Forgotten."))
}

func searchCommand() *cobra.Command {
	var q wire.SearchQuery
	cmd := &cobra.Command{
		Use:     "search QUESTION",
		Short:   "Find messages by a plain question, a word or an identifier",
		Example: "  aboard search why did we drop the cache\n  aboard search auth/token.go --channel shop",
		Args:    namedArgs("QUESTION..."),
	}
	cmd.Flags().StringVar(&q.Channel, "channel", "", "only this channel, or with @handle this direct thread")
	cmd.Flags().StringVar(&q.From, "from", "", "only what this actor wrote")
	q.Limit = addPageFlags(cmd, &q.Offset)
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Found, error) {
		q.Q = strings.Join(args, " ")
		return c.Search(ctx, q)
	}, func(a *wire.Found) string {
		listed := cmp.Or(render.Each(a.Messages, render.Message),
			"Nothing found.\nThis searches messages. `aboard recall` searches facts and pages.")
		return render.Lines(listed, nextPage(a.More, q.Offset+len(a.Messages)))
	})
}

func redactCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "redact TEXT",
		Short: "Mask a leaked text, for good",
		Long: "Replace a text with [redacted]. It cannot be undone. " +
			"An admin masks it everywhere, and so does anyone\n" +
			"if the whole text is a credential. Otherwise it is masked only in what you wrote.\n" +
			"Give - to read the text from standard input, which keeps it out of the shell's history.",
		Args: namedArgs("TEXT"),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "count the copies, and change nothing")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Redacted, error) {
		text, err := readText(cmd, args)
		if err != nil {
			return nil, err
		}
		return c.Redact(ctx, wire.Redaction{Text: text, DryRun: *dryRun})
	}, func(a *wire.Redacted) string {
		verb := "changed"
		if *dryRun {
			verb = "that would change"
		}
		count := func(what string, n int) string { return fmt.Sprintf("%s %s: %d.", what, verb, n) }
		counts := render.Join(
			count("Messages", a.Messages),
			count("Memories", a.Memories),
			render.If(a.Statuses > 0, count("Statuses", a.Statuses)),
			render.If(a.Topics > 0, count("Topics", a.Topics)),
			render.If(a.Files > 0, count("Files", a.Files)))
		return render.Lines(counts, a.Detail)
	})
}

func addPageFlags(cmd *cobra.Command, offset *int) (limit *int) {
	cmd.Flags().IntVar(offset, "offset", 0, "how many results to skip")
	return cmd.Flags().IntP("limit", "n", 10, "how many results, up to 200")
}

func nextPage(more bool, offset int) string {
	return render.If(more, fmt.Sprintf("There are more: --offset %d", offset))
}
