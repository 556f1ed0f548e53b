package window

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"aboard/internal/handle"
	"aboard/internal/wire"
)

func adminPages() []page {
	return []page{
		{
			path:  "/admin",
			admin: true,
			load:  func(context.Context, *pageContext) (any, error) { return redirect("/admin/agents"), nil },
		},
		{path: "/admin/agents", title: "Agents", template: "admin-agents", live: true, admin: true, tab: true},
		{path: "/admin/agents/{agent}", template: "admin-agent", load: loadAgent, live: true, admin: true},
		{path: "/admin/key", title: "Boarding key", template: "admin-key", load: loadKey, admin: true, tab: true},
		{
			path: "/admin/channels", title: "Channels", template: "admin-channels",
			load: loadChannels, live: true, admin: true, tab: true,
		},
		{
			path: "/admin/people", title: "People", template: "admin-people",
			load: loadPeople, live: true, admin: true, tab: true,
		},
	}
}

func auditPages() []page {
	return []page{
		{path: "/admin/audit", title: "Audit log", template: "admin-audit", load: loadAudit, admin: true, tab: true},
	}
}

func loadPeople(ctx context.Context, v *pageContext) (any, error) {
	list, err := v.services.Accounts.People(ctx, v.caller)
	if err != nil {
		return nil, err
	}
	return paginate(v, "people", list.People, func(p wire.Person) string { return p.Handle + " " + p.Email }), nil
}

// auditLine is an entry, with a link to its target if that is an id.
type auditLine struct {
	wire.AuditEntry
	link
}

// hookLinks names every webhook and inbound hook, by its id.
func hookLinks(ctx context.Context, v *pageContext) (map[string]link, error) {
	webhooks, err := v.services.Webhooks.List(ctx, v.caller)
	if err != nil {
		return nil, err
	}
	inbound, err := v.services.Webhooks.ListInbound(ctx, v.caller)
	if err != nil {
		return nil, err
	}
	links := map[string]link{}
	for _, h := range webhooks.Webhooks {
		links[h.ID] = link{"/admin/webhooks/" + h.ID, cmp.Or(h.Name, h.Host) + " " + shortID(h.ID)}
	}
	for _, h := range inbound.Hooks {
		links[h.ID] = link{"/admin/inbound", h.Name + " " + shortID(h.ID)}
	}
	return links, nil
}

func auditLink(e wire.AuditEntry, hooks map[string]link) link {
	switch subject, _, _ := strings.Cut(e.Action, "."); {
	case subject == "message":
		return link{"/m/" + e.Target, "message " + e.Target}
	case !handle.IsID(e.Target):
		return link{Name: e.Target}
	case subject == "memory":
		return link{"/memory/" + e.Target, "memory " + shortID(e.Target)}
	}
	return cmp.Or(hooks[e.Target], link{Name: shortID(e.Target) + ", since removed"})
}

func loadAudit(ctx context.Context, v *pageContext) (any, error) {
	before, _ := strconv.ParseInt(v.Query("before"), 10, 64)
	log, err := v.services.Accounts.Audit(ctx, v.caller, before, nil)
	if err != nil {
		return nil, err
	}
	hooks, err := hookLinks(ctx, v)
	if err != nil {
		return nil, err
	}
	lines, older := make([]auditLine, len(log.Entries)), ""
	for i, e := range log.Entries {
		lines[i] = auditLine{e, auditLink(e, hooks)}
	}
	if log.More {
		older = v.With("before", strconv.FormatInt(log.Entries[len(log.Entries)-1].Seq, 10))
	}
	return object("Entries", lines, "Older", older), nil
}
