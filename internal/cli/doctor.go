package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"aboard/internal/kit/doctor"
	"aboard/internal/kit/plain"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the URL, the token, the hand, the client's config and the guard, and say how to mend each",
		Args:  takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Examine(cmd.Context(), connectionOptions(cmd))
			failed := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return !f.OK })
			err := report(cmd, map[string]any{"ok": !failed, "checks": findings}, plain.Each(findings, finding))
			if err == nil && failed {
				return silentExit(statusFailed)
			}
			return err
		},
	}
	addConnectionFlags(cmd)
	addJSONFlag(cmd)
	return cmd
}

func finding(f doctor.Finding) string {
	verdict := "ok"
	if !f.OK {
		verdict = "FAIL"
	} else if f.Mend != "" {
		verdict = "note"
	}
	line := fmt.Sprintf("%-4s  %-6s  %s", verdict, f.Check, plain.Line(f.Detail))
	return plain.Lines(line, plain.If(f.Mend != "", fmt.Sprintf("%14s%s", "", f.Mend)))
}
