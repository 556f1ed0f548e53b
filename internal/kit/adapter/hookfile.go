package adapter

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"aboard/internal/kit/config"
)

const (
	hookTimeoutSeconds = 10
	// A hook that waits, for news or for an approval, exits with its client. So its timeout is too long to matter.
	waiterTimeoutSeconds = 7 * 24 * 60 * 60
	// failOpen keeps a missing aboard program from blocking a client that treats a failed hook as a denial.
	failOpen = "; exit 0"
)

// hookFile describes the format of a client's JSON hook file.
type hookFile struct {
	path string
	// eventNames maps events to the client's names for them. Nil means defaultEventNames.
	eventNames map[Event]string
	// flat is set if commands stand directly under their event, and not in groups.
	flat bool
	// versioned is set if the file must say that it is of version 1.
	versioned bool
	// milliseconds is set if timeouts are in milliseconds rather than seconds.
	milliseconds bool
	// failsClosed is set if a client that reads this file is blocked by a hook that cannot run.
	failsClosed bool
	// powerShell is set if the client runs hooks with PowerShell on Windows.
	powerShell bool
}

// hook is one entry of a hookFile.
type hook struct {
	event Event
	// clientEvent is the client's event to register under, if it differs from the client's name for event.
	clientEvent string
	matcher     string
	flag        string
	// timeout, in seconds, overrides hookTimeoutSeconds.
	timeout int
	// extra holds fields specific to this client.
	extra object
}

// defaultHooks returns a hook with default settings for each event.
func defaultHooks(events ...Event) []hook {
	hooks := make([]hook, len(events))
	for i, event := range events {
		hooks[i].event = event
	}
	return hooks
}

// wakeFlag returns the flag for the hooks that may spawn a waiter.
func (o Options) wakeFlag() string {
	if o.Wake {
		return "--wake"
	}
	return "--wake=false"
}

func hasNoWakeFlag(hooks string) bool { return strings.Contains(hooks, "--wake=false") }

func (f hookFile) command(o Options, h hook) string {
	program := shellquote.Join(o.Program)
	if o.Windows {
		program = strings.ReplaceAll(o.Program, `\`, "/")
	}
	if o.Windows && strings.ContainsAny(program, " ()&'") {
		program = `"` + program + `"`
		if f.powerShell {
			program = "& " + program
		}
	}
	command := strings.TrimSpace(program + " hook " + o.Client + " " + string(h.event) + " " + h.flag)
	// A waiter wakes the client through its exit status, so that status must not be masked.
	if f.failsClosed && h.event != Wake {
		command += failOpen
	}
	return command
}

// isOwnCommand reports whether setup wrote a command, whatever path the program had at the time. A command that the
// user has built around ours belongs to the user.
func (o Options) isOwnCommand(command string) bool {
	pattern := regexp.MustCompile(`^(?:& )?(.+) hook ` + o.Client + ` [a-z-]+(?: --[a-z=]+)?(?:` + failOpen + `)?$`)
	match := pattern.FindStringSubmatch(command)
	if match == nil {
		return false
	}
	words, err := shellquote.Split(match[1])
	if err != nil || len(words) != 1 {
		return false
	}
	return strings.Contains(filepath.Base(words[0]), "aboard") || words[0] == o.Program
}

func (f hookFile) eventName(h hook) string {
	if f.eventNames == nil {
		return cmp.Or(h.clientEvent, defaultEventNames[h.event])
	}
	return cmp.Or(h.clientEvent, f.eventNames[h.event])
}

func (f hookFile) entry(o Options, h hook) object {
	timeout := cmp.Or(h.timeout, hookTimeoutSeconds)
	if f.milliseconds {
		timeout *= 1000
	}
	entry := object{"type": "command", "command": f.command(o, h), "timeout": timeout}
	maps.Copy(entry, h.extra)
	if !f.flat {
		entry = object{"hooks": []object{entry}}
	}
	if h.matcher != "" {
		entry["matcher"] = h.matcher
	}
	return entry
}

// edit returns the edit that makes hooks the only aboard hooks in the file.
func (f hookFile) edit(o Options, hooks []hook) File {
	if o.Remove {
		hooks = nil
	}
	return jsonFile(f.path, ContentHooks, func(root *config.Node) error {
		missing := f.dropOutdated(o, root.Key("hooks"), slices.Clone(hooks))
		if f.versioned && (!o.Remove || len(root.Children()) == 1) {
			if err := setDefault(root.Key("version"), !o.Remove, 1.0); err != nil {
				return err
			}
		}
		for _, h := range missing {
			if err := root.Key("hooks").Key(f.eventName(h)).Append(f.entry(o, h)); err != nil {
				return err
			}
		}
		return nil
	})
}

// dropOutdated deletes those of our hooks that are not wanted, and returns the wanted ones that are missing.
func (f hookFile) dropOutdated(o Options, events *config.Node, wanted []hook) []hook {
	for _, event := range events.Children() {
		for _, entry := range event.Children() {
			handlers := entry.Key("hooks").Children()
			if f.flat {
				handlers = []*config.Node{entry}
			}
			var outdated []*config.Node
			for _, handler := range handlers {
				command := handler.Key("command").Text()
				at := slices.IndexFunc(wanted, func(h hook) bool {
					return f.eventName(h) == event.Name() && f.command(o, h) == command && f.upToDate(h, entry, handler)
				})
				if at >= 0 {
					wanted = slices.Delete(wanted, at, at+1)
				} else if o.isOwnCommand(command) {
					outdated = append(outdated, handler)
				}
			}
			if len(outdated) > 0 && len(outdated) == len(handlers) {
				outdated = []*config.Node{entry}
			}
			for _, node := range outdated {
				node.Delete()
			}
		}
	}
	return wanted
}

// upToDate reports whether an entry has a hook's matcher and its extra fields. Their values are the user's to change.
func (f hookFile) upToDate(h hook, entry, handler *config.Node) bool {
	for name := range h.extra {
		if !handler.Key(name).Exists() {
			return false
		}
	}
	return h.matcher == "" || entry.Key("matcher").Text() == h.matcher
}
