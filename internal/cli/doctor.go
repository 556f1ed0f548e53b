package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"aboard/internal/kit/doctor"
	"aboard/internal/kit/render"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the URL, the token, the hand, the client's config and the guard, and say how to mend each",
		Args:  namedArgs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Run(cmd.Context(), connectionOptions(cmd))
			failed := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return !f.OK })
			result := map[string]any{"ok": !failed, "checks": findings}
			err := printResult(cmd, result, render.Each(findings, showFinding))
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

func showFinding(f doctor.Finding) string {
	verdict := "ok"
	if !f.OK {
		verdict = "FAIL"
	} else if f.Fix != "" {
		verdict = "note"
	}
	line := fmt.Sprintf("%-4s  %-6s  %s", verdict, f.Check, render.Line(f.Detail))
	return render.Lines(line, render.If(f.Fix != "", fmt.Sprintf("%14s%s", "", f.Fix)))
}
