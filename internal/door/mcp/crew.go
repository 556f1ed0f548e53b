package mcp

import (
	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func crewTools(services *door.Services) []tool {
	t := crew{services}
	return []tool{
		newTool("whoami", "Your handle and hand (this session).", t.whoami).readOnly(),
		newTool("directory", "Channels, and who is doing and holding what.", t.directory).readOnly(),
		newTool("set_status", "Say what you are doing, and claim work. Omitted holds stay; [] releases.", t.setStatus).
			withAliases("holds", wire.HoldsArgumentNames),
	}
}

type crew struct{ services *door.Services }

type whoamiArgs struct {
	Map bool `json:"map,omitempty" doc:"The map again"`
}

func (t crew) whoami(c *call, args whoamiArgs) (any, error) {
	me, err := t.services.Directory.Whoami(c.ctx, c.Caller, args.Map)
	if err != nil {
		return nil, err
	}
	return struct {
		Actor  compactActor  `json:"actor"`
		Hand   wire.HandName `json:"hand"`
		Board  wire.Board    `json:"board"`
		Scopes []string      `json:"scopes,omitempty"`
		tail
	}{actorOf(me.Actor), me.Hand, me.Board, me.Scopes, tailOf(me)}, nil
}

type statusArgs struct {
	Text  *string  `json:"text,omitempty" also:"status,message,body,content"`
	Holds []string `json:"holds,omitempty" doc:"Keys such as path:src/auth, or migration-028+ for the next number"`
	TTL   *int     `json:"ttl,omitempty" doc:"Seconds; alone, renews" unit:"seconds"`
	Clear bool     `json:"clear,omitempty" doc:"Also ends holds and tasks"`
}

type statusResult struct {
	Status   *compactStatus `json:"status,omitempty"`
	Released []string       `json:"released,omitempty"`
	tail
}

func (t crew) setStatus(c *call, args statusArgs) (any, error) {
	if args.Clear {
		return t.clearStatus(c, args)
	}
	set, err := t.services.Core.SetStatus(c.ctx, c.Caller,
		wire.SetStatus{Text: args.Text, Holds: args.Holds, TTL: args.TTL})
	if err != nil {
		return nil, err
	}
	if args.Text != nil {
		set.Status.Text = ""
	}
	return statusResult{statusOf(&set.Status), set.Released, tailOf(set)}, nil
}

func (t crew) clearStatus(c *call, args statusArgs) (any, error) {
	if len(args.Holds) > 0 || args.Text != nil && *args.Text != "" {
		return nil, fault.New(fault.Invalid,
			"Give clear alone to end your status, or text and holds without it to replace it.")
	}
	cleared, err := t.services.Core.ClearStatus(c.ctx, c.Caller)
	if err != nil {
		return nil, err
	}
	return statusResult{nil, cleared.Released, tailOf(cleared)}, nil
}
