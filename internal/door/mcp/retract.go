package mcp

import (
	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

type retractArgs struct {
	Seq    wire.Ref `json:"seq,omitempty"`
	Text   string   `json:"text,omitempty"`
	DryRun bool     `json:"dryRun,omitempty" doc:"Only count"`
}

func retractTools(services *door.Services) []tool {
	const description = "Delete your message by seq, or mask a leaked text for good."
	return []tool{newTool("retract", description, func(c *call, args retractArgs) (any, error) {
		switch {
		case (args.Seq == "") == (args.Text == ""):
			return nil, fault.New(fault.Invalid, `Give either "seq", to delete a message, or "text", to redact it.`)
		case args.DryRun && args.Text == "":
			return nil, fault.New(fault.Invalid, `"dryRun" counts the copies of a "text". Nothing was deleted.`)
		case args.Text != "":
			return redacted(
				services.Redact.Redact(c.ctx, c.Caller, wire.Redaction{Text: args.Text, DryRun: args.DryRun}))
		}
		return deleted(services.Core.Delete(c.ctx, c.Caller, string(args.Seq)))
	}).destructive()}
}

func deleted(d *wire.OneMessage, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return struct {
		Message compactMessage `json:"message"`
		tail
	}{
		compactMessage{Seq: d.Message.Seq, Channel: d.Message.Channel, DeletedAt: toSecond(d.Message.DeletedAt)},
		tailOf(d),
	}, nil
}

func redacted(r *wire.Redacted, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return struct {
		Messages  int    `json:"messages"`
		Memories  int    `json:"memories"`
		Statuses  int    `json:"statuses,omitempty"`
		Topics    int    `json:"topics,omitempty"`
		Files     int    `json:"files,omitempty"`
		Remaining int    `json:"remaining,omitempty"`
		Detail    string `json:"detail"`
		tail
	}{r.Messages, r.Memories, r.Statuses, r.Topics, r.Files, r.Remaining, r.Detail, tailOf(r)}, nil
}
