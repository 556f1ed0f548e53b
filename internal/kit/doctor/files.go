package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"aboard/internal/kit/guard"
	"aboard/internal/kit/plain"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/setup"
)

// checkClient checks the files that a client would load if it started in dir, and that it trusts them.
func checkClient(ctx context.Context, s setup.Setup, dir string) []Finding {
	home := saved.Home(dir)
	s.Dir = repo.Real(dir)
	elsewhere := s.Dir != home.Root && s.Client.StartDirOnly && !s.HasHooks()
	if elsewhere || !s.Client.StartDirOnly {
		s.Dir = home.Root
	}
	config := checkConfig(s)
	if config.OK && elsewhere {
		config.Mend = fmt.Sprintf("%s has no hooks if it starts in this subfolder. Start it in %s, or run setup here too.",
			s.Client.Title, home.Root)
	}
	if s.Client.Trust == nil {
		return []Finding{config}
	}
	home.Root = s.Dir
	trust := s.Client.Trust(ctx, home)
	remedy := fmt.Sprintf("Start %s in %s, and %s.", s.Client.Title, s.Dir, s.Client.FirstStart)
	switch {
	case trust.Missing == "":
		return []Finding{config, good("trust", "%s trusts it", s.Client.Title)}
	case trust.NeverRun:
		detail := fmt.Sprintf("%s has yet to run on this machine. It does not trust %s.", s.Client.Title, trust.Missing)
		return []Finding{config, {Check: "trust", OK: true, Detail: detail, Mend: remedy}}
	}
	return []Finding{config, bad("trust", fmt.Sprintf("%s does not trust %s.", s.Client.Title, trust.Missing), remedy)}
}

func checkConfig(s setup.Setup) Finding {
	again := "Run `aboard setup " + s.Client.Name + "` here."
	var path string
	path, s.Program = s.Installed()
	changes, err := s.Plan()
	if err != nil {
		return bad("config", err.Error(), "Mend that file. "+again)
	}
	if s.Program == "" {
		return bad("config", path+" has no entry for aboard.", again)
	}
	if _, err := exec.LookPath(s.Program); err != nil {
		return bad("config", path+" starts "+s.Program+", which cannot be run.", again)
	}
	var stale []string
	for _, change := range changes {
		if change.Action != setup.Keep {
			stale = append(stale, change.Path+" ("+change.Holds+")")
		}
	}
	if len(stale) > 0 {
		return bad("config", plain.List("Missing or out of date", stale)+".", again)
	}
	return good("config", "%s has the MCP entry, the hooks and the skill", s.Client.Name)
}

// checkGuard finds nothing where the guard was never installed.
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
		return []Finding{bad("guard", detail, "Run `aboard guard --install`.")}
	}
	return []Finding{good("guard", "it checks commits and merges")}
}
