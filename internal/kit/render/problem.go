package render

import (
	"strings"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

// flagHints has, by the code of a refusal or a warning, the board's name for a remedy and the command line's.
var flagHints = map[string]struct{ field, flag string }{
	string(fault.NearName):        {"say create", "add --create"},
	string(fault.LooksLikeSecret): {"say allowSecret", "add --allow-secret"},
	string(fault.HandleTaken):     {"say rejoin", "add --rejoin"},
	string(fault.StaleVersion):    {"ifVersion", "--if-version"},
	wire.WarnFlagOpen:             {"reply to it with done: true", "post with --reply-to and --done"},
	wire.WarnSharedHand:           {"Send " + wire.HeaderHand, "Add --hand NAME"},
}

// Problem writes a refusal or a warning with its code, and names a flag where the board named a field.
func Problem(code, detail string) string {
	if remedy, ok := flagHints[code]; ok {
		detail = strings.ReplaceAll(detail, remedy.field, remedy.flag)
	}
	return Text(detail) + " (" + Line(code) + ")"
}
