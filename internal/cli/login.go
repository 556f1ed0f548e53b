package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/render"
	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

func loginCommand() *cobra.Command {
	var address, email string
	cmd := &cobra.Command{
		Use:   "login [LINK]",
		Short: "Sign in as a person, to run the board without a browser",
		Long: "Sign in with a link from `aboard admin link`, or have one sent with --email.\n" +
			"A LINK of - is read from standard input.",
		Example: `  aboard admin link | aboard login -
  aboard login --url https://board.example --email ada@example.com`,
		Args:              namedArgs("[LINK]"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if (email == "") == (len(args) == 0) {
				return usageErrorf(cmd, "give either a sign-in link or --email; "+
					"on the board's machine, run `aboard admin link | aboard login -`")
			}
			link, err := readText(cmd, args)
			if err != nil {
				return err
			}
			linked, code := splitLink(link)
			if strings.Contains(code, "://") {
				return usageErrorf(cmd, "that is not a sign-in link, which ends in #code=…; "+
					"on the board's machine, `aboard admin link` prints one")
			}
			former, _, _ := saved.Person()
			typed := cmp.Or(address, linked, connect.Env("ABOARD_URL"), former.URL, connect.DefaultURL)
			base, err := connect.CleanURL(typed)
			if err != nil {
				return err
			}
			c := client.New(base, "")
			if email == "" {
				return signIn(cmd, c, code)
			}
			sent, err := c.RequestLink(cmd.Context(), email)
			if err != nil {
				return reportProblem(cmd, err)
			}
			return printResult(cmd, sent,
				"If the board knows that address, a link is on its way there, or is on the server's console.\n"+
					"Run `aboard login LINK` with it.")
		},
	}
	cmd.Flags().StringVar(&address, "url", "", "the board's address, if the link does not give it (ABOARD_URL)")
	cmd.Flags().StringVar(&email, "email", "", "have a link sent to this address")
	addJSONFlag(cmd)
	return cmd
}

// splitLink finds a sign-in link in pasted text. Text with none is taken as the bare code.
func splitLink(text string) (address, code string) {
	for word := range strings.FieldsSeq(text) {
		if address, code, found := strings.Cut(strings.Trim(word, `<>"'.`), "#code="); found {
			if unescaped, err := url.QueryUnescape(code); err == nil {
				code = unescaped
			}
			return address, code
		}
	}
	return "", strings.TrimSpace(text)
}

func signIn(cmd *cobra.Command, c *client.Client, code string) error {
	credential := saved.Credential{URL: c.URL}
	if err := credential.EnsureDir(); err != nil {
		return fmt.Errorf("there is nowhere to keep the sign-in: %w", err)
	}
	signedIn, err := c.Verify(cmd.Context(), code)
	if err != nil {
		return reportProblem(cmd, err)
	}
	if signedIn.Session == "" {
		return printResult(cmd, signedIn, fmt.Sprintf("@%s signs in with %s from now on. That link signs nobody in.",
			signedIn.Actor.Handle, render.Line(signedIn.Email)))
	}
	former, _, _ := saved.Person()
	credential.Token = signedIn.Session
	credential.Handle = signedIn.Actor.Handle
	if err := credential.Save(); err != nil {
		return err
	}
	if former.Token != "" {
		// Log the replaced session out now, since its token is no longer saved. Its board
		// may be gone, so ignore errors.
		replaced := client.New(former.URL, former.Token)
		replaced.RetryFor = 0
		ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
		defer cancel()
		_, _ = replaced.Logout(ctx)
	}
	return printResult(cmd, signedIn, fmt.Sprintf("You are signed in to %s as @%s.\n"+
		"Where an agent is set up, commands speak as that agent unless you add --as me.",
		c.URL, credential.Handle))
}

func logoutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "logout",
		Short:       "End the sign-in that `aboard login` saved",
		Annotations: map[string]string{personAnnotation: "yes"},
	}
	others := cmd.Flags().Bool("others", false, "keep this sign-in, and end all your others, in browsers too")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.OK, error) {
		if *others {
			return c.LogoutOthers(ctx)
		}
		ended, err := c.Logout(ctx)
		if fault.Is(err, fault.Unauthorized) {
			ended = &wire.OK{OK: true}
			err = nil
		}
		if person, _, _ := saved.Person(); err == nil && person.Token == c.Credential {
			err = person.Delete()
		}
		return ended, err
	}, func(*wire.OK) string {
		if *others {
			return "You are signed out everywhere else."
		}
		return "You are signed out."
	})
}

func boardsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "boards",
		Short:       "List the boards that you are on, as a person",
		Annotations: map[string]string{personAnnotation: "yes"},
	}
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.Boards, error) {
		return c.Boards(ctx)
	}, func(a *wire.Boards) string {
		return render.Each(a.Boards, func(b wire.Board) string { return render.Join(b.ID, b.Name) })
	})
}
