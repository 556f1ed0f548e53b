package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/render"
	"aboard/internal/kit/session"
	"aboard/internal/wire"
)

// personAnnotation marks a command, and its subcommands, as using the saved sign-in rather than an agent's token.
const personAnnotation = "person"

// deniedToSubagents are the commands that consume a hand's words or change its holds or tasks.
var deniedToSubagents = []string{"inbox", "listen", "status", "close-hand", "take", "release"}

// action is one call of the board, made from a command's arguments.
type action[T any] func(ctx context.Context, c *client.Client, args []string) (*T, error)

// apiCommand makes cmd call the board with do and print the response. With --json it prints the raw body. Otherwise it
// prints the result of show, followed by the response's tail.
func apiCommand[T any](cmd *cobra.Command, do action[T], show func(*T) string) *cobra.Command {
	addConnectionFlags(cmd)
	addJSONFlag(cmd)
	cmd.Flags().Bool("peek", false,
		"leave what is new for a later call; for output that no model reads (ABOARD_SINCE=off)")
	if cmd.Args == nil {
		cmd.Args = namedArgs()
	}
	cmd.RunE = runAPI(do, show)
	return cmd
}

// runAPI returns what a command of apiCommand runs.
func runAPI[T any](do action[T], show func(*T) string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		conn, err := open(cmd)
		if err != nil {
			return err
		}
		var raw []byte
		conn.OnResponse = func(body []byte) { raw = body }
		conn.SinceOff = conn.SinceOff || isSet(cmd, "peek") || strings.EqualFold(connect.Env("ABOARD_SINCE"), "off")
		answer, err := do(cmd.Context(), conn.Client, args)
		if err != nil {
			return reportProblem(cmd, err)
		}
		if isSet(cmd, "json") {
			return printJSON(cmd, json.RawMessage(raw))
		}
		text := show(answer)
		if ending, ok := any(answer).(wire.Answer); ok {
			text = render.Lines(text, render.Tail(ending.End()))
		}
		return printText(cmd, text)
	}
}

// fixedText returns a show function that ignores the response and prints text.
func fixedText[T any](text string) func(*T) string {
	return func(*T) string { return text }
}

func addConnectionFlags(cmd *cobra.Command) {
	cmd.Flags().String("url", "", "the board's address (ABOARD_URL)")
	cmd.Flags().String("as", "",
		"the saved agent to speak as, by handle or client, or \"me\" for your own sign-in (ABOARD_AS)")
	cmd.Flags().String("hand", "", "a key that names the hand, in place of the session's own (ABOARD_HAND)")
	cmd.Flags().String("board", "", "for a person on several boards, the id of one (ABOARD_BOARD)")
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
}

func addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print JSON")
}

func isSet(cmd *cobra.Command, name string) bool {
	value, _ := cmd.Flags().GetBool(name)
	return value
}

func connectionOptions(cmd *cobra.Command) connect.Options {
	flag := func(name string) string {
		value, _ := cmd.Flags().GetString(name)
		return value
	}
	dir, _ := os.Getwd()
	o := connect.Options{
		URL:     flag("url"),
		As:      flag("as"),
		Hand:    flag("hand"),
		Board:   flag("board"),
		Dir:     dir,
		Session: session.Current(dir),
	}
	for at := cmd; at != nil && o.As == ""; at = at.Parent() {
		// A sign-in session may also be given as ABOARD_TOKEN; an agent's token would only be refused.
		if at.Annotations[personAnnotation] != "" && !strings.HasPrefix(connect.Env("ABOARD_TOKEN"), "abs_") {
			o.As = connect.Me
		}
	}
	return o
}

// open builds a connection from the command's flags, the environment and the session.
func open(cmd *cobra.Command) (*connect.Connection, error) {
	conn, err := connect.Open(connectionOptions(cmd))
	if err == nil && conn.SharesParentHand() && slices.Contains(deniedToSubagents, cmd.Name()) {
		return nil, session.ErrSubagent
	}
	return conn, err
}

// reportProblem returns err. With --json, if err is a problem from the board, it first prints it as JSON.
func reportProblem(cmd *cobra.Command, err error) error {
	if problem, ok := errors.AsType[*fault.Problem](err); ok && isSet(cmd, "json") {
		return errors.Join(err, printJSON(cmd, problem))
	}
	return err
}

func printText(cmd *cobra.Command, text string) error {
	if text == "" {
		return nil
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), render.Text(text))
	return err
}

func printJSON(cmd *cobra.Command, value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(cmd.OutOrStdout(), render.JSON(line.String()))
	return err
}

// printResult prints value under --json, and otherwise text.
func printResult(cmd *cobra.Command, value any, text string) error {
	if isSet(cmd, "json") {
		return printJSON(cmd, value)
	}
	return printText(cmd, text)
}
