package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"aboard/internal/kit/guard"
	"aboard/internal/kit/render"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/setup"
)

// checkClient checks the files that a client would load if it started in dir, and that it trusts them.
func checkClient(ctx context.Context, s setup.Setup, dir string) []Finding {
	checkout := saved.AgentCheckout(dir)
	s.Dir = repo.RealPath(dir)
	elsewhere := s.Dir != checkout.Root && s.Client.StartDirOnly && !s.HasHooks()
	if elsewhere || !s.Client.StartDirOnly {
		s.Dir = checkout.Root
	}
	config := checkConfig(s)
	if config.OK && elsewhere {
		config.Fix = fmt.Sprintf(
			"%s has no hooks if it starts in this subfolder. Start it in %s, or run setup here too.",
			s.Client.Title, checkout.Root)
	}
	if s.Client.CheckTrust == nil {
		return []Finding{config}
	}
	checkout.Root = s.Dir
	trust := s.Client.CheckTrust(ctx, checkout)
	remedy := fmt.Sprintf("Start %s in %s, and %s.", s.Client.Title, s.Dir, s.Client.FirstRunStep)
	switch {
	case trust.Missing == "":
		return []Finding{config, pass("trust", "%s trusts it", s.Client.Title)}
	case trust.NeverRun:
		detail := fmt.Sprintf("%s has yet to run on this machine. It does not trust %s.", s.Client.Title, trust.Missing)
		return []Finding{config, {Check: "trust", OK: true, Detail: detail, Fix: remedy}}
	}
	return []Finding{config, fail("trust", fmt.Sprintf("%s does not trust %s.", s.Client.Title, trust.Missing), remedy)}
}

func checkConfig(s setup.Setup) Finding {
	rerun := "Run `aboard setup " + s.Client.Name + "` here."
	var path string
	path, s.Program = s.Installed()
	changes, err := s.Plan()
	if err != nil {
		return fail("config", err.Error(), "Mend that file. "+rerun)
	}
	if s.Program == "" {
		return fail("config", path+" has no entry for aboard.", rerun)
	}
	if _, err := exec.LookPath(s.Program); err != nil {
		return fail("config", path+" starts "+s.Program+", which cannot be run.", rerun)
	}
	var stale []string
	for _, change := range changes {
		if change.Action != setup.Keep {
			stale = append(stale, change.Path+" ("+change.Content+")")
		}
	}
	if len(stale) > 0 {
		return fail("config", render.List("Missing or out of date", stale)+".", rerun)
	}
	return pass("config", "%s has the MCP entry, the hooks and the skill", s.Client.Name)
}

// checkGuard returns no finding if the guard was never installed.
func checkGuard(ctx context.Context, dir string) []Finding {
	hooks, err := guard.FindHooks(ctx, repo.Find(dir))
	if err != nil && hooks.Root == "" {
		return nil
	}
	switch installed, missing := hooks.Check(ctx); {
	case !installed:
		return nil
	case len(missing) > 0:
		detail := "The commit guard is missing from " + strings.Join(missing, " and ") + "."
		return []Finding{fail("guard", detail, "Run `aboard guard --install`.")}
	}
	return []Finding{pass("guard", "it checks commits and merges")}
}
