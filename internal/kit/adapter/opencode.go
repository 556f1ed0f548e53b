package adapter

import (
	"context"
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"aboard/internal/kit/config"
	"aboard/internal/kit/proc"
)

var (
	//go:embed opencode.js
	opencodePlugin string
	//go:embed opencode-screen.js
	opencodeScreenPlugin string
)

const opencodeNoWake = "const wakes = false;"

// OpenCode has plugins instead of hooks. Our plugin runs `aboard hook` and acts on the text that it prints.
var _ = register(&Adapter{
	Name:           "opencode",
	Title:          "OpenCode",
	Files:          opencodeFiles,
	ApprovedScope:  allButRetract,
	Reply:          func(_ Event, text string) any { return object{"text": text} },
	MatchesMCPName: startsWith("opencode"),
	ToolPrefixes:   []string{"aboard_"},
	OnCall:         opencodeOnCall,
	Sessions:       Sessions{PerChat: always, Headless: func(p proc.Process) bool { return p.HasArgument("run") }},
	Prompts: Prompts{
		// `opencode run` refuses each prompt at once.
		CanWait: func(_ Input, headless bool) bool { return !headless },
		Reply: func(_ Input, d Decision) any {
			return object{"allow": d.Allow, "text": d.Reason, "answers": d.Answers}
		},
		EndsHook: true,
	},
	Waker: &Waker{
		Disabled: func(plugin string) bool { return strings.Contains(plugin, opencodeNoWake) },
		Send: func(_ context.Context, to Target, text string) (int, error) {
			return 0, json.NewEncoder(to.Stdout).Encode(object{"text": text})
		},
	},
})

func opencodeFiles(o Options) []File {
	program, _ := json.Marshal(o.Program)
	plugin := strings.Replace(opencodePlugin, `const program = "aboard";`, "const program = "+string(program)+";", 1)
	if !o.Wake {
		plugin = strings.Replace(plugin, "const wakes = true;", opencodeNoWake, 1)
	}
	settings := jsonOrJSONC(o.Dir, "opencode.json")
	return []File{
		o.serverEntry(settings, "mcp", []field{
			{"type", "local"},
			{"command", append([]string{o.Program}, o.bridgeArgs()...)},
		}),
		jsonFile(settings, "", func(root *config.Node) error { return opencodeAllow(o, root.Key("permission")) }),
		o.WholeFile(".opencode/plugins/aboard.js", ContentHooks, plugin),
		o.WholeFile(".opencode/aboard-screen.js", ContentHooks, opencodeScreenPlugin),
		jsonFile(jsonOrJSONC(o.Dir, ".opencode/tui.json"), ContentHooks, func(root *config.Node) error {
			return setListed(root.Key("plugin"), !o.Remove, "./aboard-screen.js")
		}),
	}
}

func jsonOrJSONC(dir, path string) string {
	if _, err := os.Stat(filepath.Join(dir, path+"c")); err == nil {
		return path + "c"
	}
	return path
}

// opencodeAllow approves the board's tools. This matters only if the user has configured OpenCode to ask first.
func opencodeAllow(o Options, permission *config.Node) error {
	if rule := permission.Text(); rule != "" && o.approves() {
		if err := permission.Set(object{"*": rule}); err != nil {
			return err
		}
	}
	for _, tool := range ApprovedTools {
		if err := setDefault(permission.Key("aboard_"+tool), o.approves(), "allow"); err != nil {
			return err
		}
	}
	return nil
}
