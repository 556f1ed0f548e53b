package mcp

import (
	"cmp"
	"strings"

	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/task"
	"aboard/internal/wire"
)

func taskTools(services *door.Services) []tool {
	return []tool{newTool("task", "Take a task before working on it; with no seq, the next.",
		tasks{services}.use)}
}

type tasks struct{ services *door.Services }

type taskArgs struct {
	Action string   `json:"action" enum:"list,take,release"`
	Seq    wire.Ref `json:"seq,omitempty" also:"task,id"`
	Note   string   `json:"note,omitempty" also:"text,reason"`

	Channel string `json:"channel,omitempty" unlisted:"true"`
	State   string `json:"state,omitempty" unlisted:"true"`
	For     string `json:"for,omitempty" unlisted:"true"`
	After   int64  `json:"after,omitempty" unlisted:"true"`
	Limit   *int   `json:"limit,omitempty" unlisted:"true"`
}

func (t tasks) use(c *call, args taskArgs) (any, error) {
	switch strings.ToLower(strings.TrimSpace(args.Action)) {
	case "list":
		return t.list(c, args)
	case "take":
		if args.Seq == "" && args.Channel+args.For != "" {
			return nil, fault.New(fault.Invalid, "channel and for narrow a list. List first, and take one by its seq.")
		}
		taken, err := t.services.Tasks.Take(c.ctx, c.Caller, wire.TakeTask{Seq: args.Seq}, c.idempotencyKey())
		return oneTask(taken, err, messageOf)
	case "release":
		released, err := t.services.Tasks.Release(c.ctx, c.Caller,
			wire.ReleaseTask{Seq: args.Seq, Note: args.Note}, c.idempotencyKey())
		return oneTask(released, err, receiptOf)
	}
	return nil, fault.New(fault.Invalid, "The action is one of list, take and release. "+
		"To make a task, post with task: true. To close one, reply to it with done: true.")
}

func oneTask(one *wire.OneTask, err error, compact func(wire.Message) compactMessage) (any, error) {
	if err != nil {
		return nil, err
	}
	result := struct {
		Task compactMessage `json:"task,omitzero"`
		tail
	}{tail: tailOf(one)}
	if one.Task != nil {
		result.Task = compact(*one.Task)
	}
	return result, nil
}

func (t tasks) list(c *call, args taskArgs) (any, error) {
	query := wire.TaskQuery{
		Channel: args.Channel, State: args.State, For: args.For, After: args.After,
		Limit: cmp.Or(args.Limit, new(pageSize)),
	}
	if err := c.reserve(*query.Limit); err != nil {
		return nil, err
	}
	page, err := t.services.Tasks.List(c.ctx, c.Caller, query)
	if err != nil {
		return nil, err
	}
	result := struct {
		Tasks []wire.TaskLine `json:"tasks,omitempty"`
		More  bool            `json:"more"`
		Hint  string          `json:"hint,omitempty"`
		tail
	}{Tasks: mapSlice(page.Tasks, task.Line), More: page.More, tail: tailOf(page)}
	if page.More {
		result.Hint = `For the rest, call again with "after": the last seq, or narrow by "channel", "state" or "for".`
	}
	return result, nil
}
