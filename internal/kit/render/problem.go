package render

import (
	"strings"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

// flagHints maps an error or warning code to a phrase about an API field and the equivalent phrase about a CLI flag.
var flagHints = map[string]struct{ field, flag string }{
	string(fault.NearName):        {"say create", "add --create"},
	string(fault.LooksLikeSecret): {"say allowSecret", "add --allow-secret"},
	string(fault.HandleTaken):     {"say rejoin", "add --rejoin"},
	string(fault.StaleVersion):    {"ifVersion", "--if-version"},
	wire.WarnFlagOpen:             {"reply to it with done: true", "post with --reply-to and --done"},
	wire.WarnTaskOpen:             {"reply to it with done: true", "post with --reply-to and --done"},
	string(fault.Conflict):        {"done: false", "--done=false"},
	wire.WarnSharedHand:           {"Send " + wire.HeaderHand, "Add --hand NAME"},
	string(fault.Unauthorized): {
		"Send Authorization: Bearer with an agent's token, or sign in again",
		"For an agent, `aboard doctor` says how to mend that. A person runs `aboard login` again",
	},
}

// Problem formats an error or a warning with its code, and replaces advice about API
// fields with the matching CLI flags.
func Problem(code, detail string) string {
	if remedy, ok := flagHints[code]; ok {
		detail = strings.ReplaceAll(detail, remedy.field, remedy.flag)
	}
	return Text(detail) + " (" + Line(code) + ")"
}
