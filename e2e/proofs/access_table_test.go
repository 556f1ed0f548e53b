//go:build unix

package proofs

// Each constant lists the expected outcome for every kind of caller, in the order of callerKinds. The four scopes are
// tokens of the agent, which is the author of what a row names.
const (
	//              none key  read post dm   admin agent other member admin | another board's agent, admin
	everybody     = "ok   ok   ok   ok   ok   ok    ok    ok    ok     ok      ok   ok"
	nobody        = "401  401  401  401  401  401   401   401   401    401     401  401"
	keyOnly       = "401  ok   401  401  401  401   401   401   401    401     401  401"
	anyActor      = "401  401  ok   ok   ok   ok    ok    ok    ok     ok      ok   ok"
	actorsHere    = "401  401  ok   ok   ok   ok    ok    ok    ok     ok      404  404"
	readers       = "401  401  ok   403  403  403   ok    ok    ok     ok      ok   ok"
	readersHere   = "401  401  ok   403  403  403   ok    ok    ok     ok      404  404"
	posters       = "401  401  403  ok   403  403   ok    ok    ok     ok      ok   ok"
	postersHere   = "401  401  403  ok   403  403   ok    ok    ok     ok      404  404"
	senders       = "401  401  403  403  ok   403   ok    ok    ok     ok      404  404"
	authorOrAdmin = "401  401  403  ok   403  403   ok    403   403    ok      404  404"
	workersHere   = "401  401  403  403  403  403   ok    ok    ok     ok      404  404"
	takerOrPerson = "401  401  403  403  403  403   ok    409   ok     ok      404  404"
	uploaders     = "401  401  403  ok   ok   403   ok    ok    ok     ok      ok   ok"
	uploaderOnly  = "401  401  ok   403  403  403   ok    404   404    404     404  404"
	redactors     = "401  401  403  ok   403  403   ok    403   403    ok      403  ok"
	ownShelf      = "401  401  ok   403  403  403   ok    404   ok     ok      404  404"
	crewThread    = "401  401  403  403  403  403   ok    404   ok     ok      404  404"
	privateToTwo  = "401  401  403  403  403  403   ok    404   ok     404     404  404"
	people        = "401  401  403  403  403  403   403   403   ok     ok      403  ok"
	peopleHere    = "401  401  403  403  403  403   403   403   ok     ok      403  404"
	peopleOfBoard = "401  401  403  403  403  403   403   403   ok     ok      404  404"
	admins        = "401  401  403  403  403  403   403   403   403    ok      403  ok"
	adminsHere    = "401  401  403  403  403  403   403   403   403    ok      403  404"
	itsHumanOnly  = "401  401  403  403  403  403   403   403   403    403     403  404"
	memberOrAdmin = "401  401  403  403  403  403   403   403   ok     ok      403  404"
	rekeyers      = "401  401  403  403  403  403   403   403   ok     403     403  ok"
	memberAsHuman = "401  401  403  403  403  403   403   403   ok     403     403  404"
	memberAlone   = "401  401  403  403  403  403   403   403   ok     404     403  404"

	agents            = "401  401  ok   403  403  403   ok    ok    403    403     ok   403"
	agentsWithThreads = "401  401  403  403  403  403   ok    ok    403    403     ok   403"
	itsAgent          = "401  401  ok   403  403  403   ok    404   403    403     404  403"
	itsAgentInThread  = "401  401  403  403  403  403   ok    404   403    403     404  403"

	// The window takes a credential from its cookie, and sends all but people to sign in.
	page          = "401  401  401  401  401  401   401   401   ok     ok      401  ok"
	pageHere      = "401  401  401  401  401  401   401   401   ok     ok      401  404"
	pageForMember = "401  401  401  401  401  401   401   401   ok     404     401  404"
	adminPage     = "401  401  401  401  401  401   401   401   403    ok      401  ok"
	adminPageHere = "401  401  401  401  401  401   401   401   403    ok      401  404"
)

var callerKinds = []string{
	"none", "key", "read", "post", "dm", "admin scope", "agent", "other agent", "member", "admin", "foreign agent",
	"foreign admin",
}

// accessRow is a route, or "tool NAME". A <name> is a placeholder for something that is created on the board for the
// call, and args fill the route's {parameters}.
type accessRow struct {
	route, expected string
	args            []string
	body            string
}

func strs(args ...string) []string { return args }

var accessTable = []accessRow{
	{"GET /healthz", everybody, nil, ""},
	{"GET /readyz", everybody, nil, ""},
	{"GET /openapi.json", everybody, nil, ""},
	{"POST /v1/auth/request", everybody, nil, `{"email":"nobody@example.test"}`},
	{"POST /v1/auth/verify", everybody, nil, `{"code":"<code>"}`},
	{"POST /v1/join", keyOnly, nil, `{"handle":"<name>"}`},
	{"POST /v1/pairings", everybody, nil, `{"handle":"<name>"}`},
	{"POST /v1/pairings/collect", everybody, nil, `{"secret":"<approved secret>"}`},
	{"POST /v1/pairings/collect", nobody, nil, `{"secret":"<pairing>"}`},
	{"POST /v1/pairings/cancel", everybody, nil, `{"secret":"<approved secret>"}`},
	{"POST /v1/pairings/cancel", nobody, nil, `{"secret":"<pairing>"}`},
	{"GET /v1/pairings/{id}", people, strs("<pairing>"), ""},
	{"GET /v1/pairings/{id}", memberAlone, strs("<approved pairing>"), ""},
	{"POST /v1/pairings/{id}/approve", people, strs("<pairing>"), `{"code":"<its code>"}`},
	{"POST /v1/pairings/{id}/decline", people, strs("<pairing>"), ""},
	{"PATCH /v1/me", people, nil, `{"email":"<name>@example.test"}`},
	{"POST /v1/auth/link", people, nil, ""},
	{"GET /v1/boards", people, nil, ""},

	{"GET /v1/whoami", anyActor, nil, ""},
	{"DELETE /v1/hand", anyActor, nil, ""},
	{"GET /v1/actors", readers, nil, ""},
	{"GET /v1/directory", readers, nil, ""},
	{"GET /v1/channels", readers, nil, ""},
	{"GET /v1/channels/{channel}", readersHere, strs("<channel>"), ""},
	{"PATCH /v1/channels/{channel}", postersHere, strs("<channel>"), `{"topic":"<name>"}`},
	{"POST /v1/channels/{channel}/follow", postersHere, strs("<channel>"), ""},
	{"DELETE /v1/channels/{channel}/follow", postersHere, strs("<channel>"), ""},
	{"GET /v1/channels/{channel}/messages", readersHere, strs("<channel>"), ""},
	{"GET /v1/channels/{channel}/messages", crewThread, strs("<crew thread>"), ""},
	{"GET /v1/channels/{channel}/messages", privateToTwo, strs("<private thread>"), ""},
	{"POST /v1/channels/{channel}/messages", postersHere, strs("<channel>"), `{"body":"hello"}`},
	{"POST /v1/dm", senders, nil, `{"to":"<bystander>","body":"hello"}`},
	{"GET /v1/messages/{message}", readersHere, strs("<message>"), ""},
	{"DELETE /v1/messages/{message}", authorOrAdmin, strs("<message>"), ""},
	{"GET /v1/flags", readers, nil, ""},
	{"DELETE /v1/flags/{message}", peopleHere, strs("<flag>"), ""},
	{"POST /v1/seen", people, nil, `{"seqs":[1]}`},
	{"POST /v1/inbox", readers, nil, ""},
	{"PUT /v1/status", posters, nil, `{"text":"at work"}`},
	{"DELETE /v1/status", posters, nil, ""},
	{"GET /v1/holds", readers, nil, ""},
	{"GET /v1/tasks", readers, nil, ""},
	{"POST /v1/tasks/take", workersHere, nil, `{"seq":"<task>"}`},
	{"POST /v1/tasks/take", privateToTwo, nil, `{"seq":"<private task>"}`},
	{"POST /v1/tasks/release", takerOrPerson, nil, `{"seq":"<taken task>"}`},
	{"POST /v1/tasks/seen", people, nil, `{"upTo":1}`},
	{"POST /v1/files?name=a.txt", uploaders, nil, "text"},
	{"GET /v1/files/{id}", readersHere, strs("<file>"), ""},
	{"GET /v1/files/{id}", crewThread, strs("<crew file>"), ""},
	{"GET /v1/files/{id}", privateToTwo, strs("<private file>"), ""},
	{"GET /v1/files/{id}", uploaderOnly, strs("<unposted file>"), ""},
	{"PUT /v1/activity", posters, nil, `{"activity":"idle"}`},
	{"POST /v1/edits", agents, nil, `{"paths":["a.go"]}`},
	{"POST /v1/runs", agents, nil, ""},
	{"POST /v1/runs/{message}/end", itsAgent, strs("<run>"), ""},
	{"POST /v1/approvals", agentsWithThreads, nil, `{"text":"ls"}`},
	{"POST /v1/approvals/{message}/wait", itsAgentInThread, strs("<approval>"), ""},
	{"DELETE /v1/approvals/{message}", itsAgentInThread, strs("<approval>"), ""},
	{"POST /v1/wake", readers, nil, ""},
	{"POST /v1/stream/tickets", readers, nil, ""},
	{"GET /v1/stream", readers, nil, ""},

	{"POST /v1/memory", postersHere, nil, `{"text":"<name>","channel":"<channel>"}`},
	{"POST /v1/memory/import", postersHere, nil, `{"name":"<name>","text":"# Steps","channel":"<channel>"}`},
	{"GET /v1/memory", readers, nil, ""},
	{"GET /v1/memory/{id}", readersHere, strs("<page>"), ""},
	{"GET /v1/memory/{id}", ownShelf, strs("<shelved>"), ""},
	{"GET /v1/memory/{id}/versions", readersHere, strs("<page>"), ""},
	{"GET /v1/memory/{id}/versions", ownShelf, strs("<shelved>"), ""},
	{"PATCH /v1/memory/{id}", postersHere, strs("<page>"), `{"text":"<name>"}`},
	{"PATCH /v1/memory/{id}", postersHere, strs("<fact>"), `{"text":"<name>"}`},
	{"PATCH /v1/memory/{id}", peopleOfBoard, strs("<page of a person>"), `{"text":"<name>"}`},
	{"DELETE /v1/memory/{id}", authorOrAdmin, strs("<page>"), ""},
	{"DELETE /v1/memory/{id}", postersHere, strs("<fact>"), ""},
	{"GET /v1/search?q=" + canaryText, readers, nil, ""},
	{"POST /v1/redactions", redactors, nil, `{"text":"<said>"}`},

	{"POST /v1/agents", people, nil, `{"handle":"<name>"}`},
	{"POST /v1/agents", rekeyers, nil, `{"handle":"<handle of the member>","rejoin":true}`},
	{"DELETE /v1/agents/{actor}", memberOrAdmin, strs("<agent of the member>"), ""},
	{"PATCH /v1/agents/{actor}", adminsHere, strs("<agent of the member>"), `{"lead":true}`},
	{"POST /v1/agents/{actor}/tokens", memberAsHuman, strs("<agent of the member>"), ""},
	{"GET /v1/agents/{actor}/tokens", memberOrAdmin, strs("<agent of the member>"), ""},
	{"DELETE /v1/tokens/{id}", memberOrAdmin, strs("<token of the member>"), ""},
	{"DELETE /v1/actors/{actor}/hands/{name}", memberOrAdmin, strs("<agent of the member>", "<its hand>"), ""},
	{"GET /v1/handovers", people, nil, ""},
	{"PUT /v1/agents/{actor}/handover", memberAsHuman, strs("<agent of the member>"), `{"to":"di"}`},
	{"DELETE /v1/agents/{actor}/handover", memberAlone, strs("<offered agent>"), ""},
	{"POST /v1/agents/{actor}/handover/accept", memberAlone, strs("<offered agent>"), ""},
	{"PATCH /v1/agents/{actor}", adminsHere, strs("<bystander>"), `{"lead":true}`},
	{"DELETE /v1/agents/{actor}", adminsHere, strs("<new agent>"), ""},
	{"POST /v1/agents/{actor}/tokens", adminsHere, strs("<agent of the admin>"), ""},
	{"POST /v1/agents/{actor}/tokens", itsHumanOnly, strs("<bystander>"), ""},
	{"GET /v1/agents/{actor}/tokens", adminsHere, strs("<bystander>"), ""},
	{"DELETE /v1/tokens/{id}", adminsHere, strs("<token>"), ""},
	{"DELETE /v1/actors/{actor}/hands/{name}", adminsHere, strs("<bystander>", "<hand>"), ""},
	{"POST /v1/channels/{channel}/archive", adminsHere, strs("<new channel>"), ""},
	{"POST /v1/channels/{channel}/restore", adminsHere, strs("<archived>"), ""},
	{"POST /v1/invites", admins, nil, `{"email":"<name>@example.test"}`},
	{"POST /v1/invites/{actor}/resend", adminsHere, strs("<person>"), ""},
	{"GET /v1/people", admins, nil, ""},
	{"PATCH /v1/people/{actor}", adminsHere, strs("<person>"), `{"role":"admin"}`},
	{"DELETE /v1/people/{actor}", adminsHere, strs("<person>"), ""},
	{"GET /v1/audit", admins, nil, ""},
	{"GET /v1/export", admins, nil, ""},

	{"POST /v1/webhooks", admins, nil, `{"url":"<receiver>","events":["loop.detected"]}`},
	{"GET /v1/webhooks", admins, nil, ""},
	{"PATCH /v1/webhooks/{id}", adminsHere, strs("<webhook>"), `{"enabled":true}`},
	{"POST /v1/webhooks/{id}/test", adminsHere, strs("<webhook>"), ""},
	{"GET /v1/webhooks/{id}/deliveries", adminsHere, strs("<webhook>"), ""},
	{"POST /v1/webhooks/{id}/deliveries/{delivery}/replay", adminsHere, strs("<webhook>", "<delivery>"), ""},
	{"DELETE /v1/webhooks/{id}", adminsHere, strs("<new webhook>"), ""},
	{"POST /v1/inbound-hooks", admins, nil, `{"name":"<name>"}`},
	{"GET /v1/inbound-hooks", admins, nil, ""},
	{"DELETE /v1/inbound-hooks/{id}", adminsHere, strs("<inbound hook>"), ""},
	{"POST /v1/hooks/{credential}", everybody, strs("<hook secret>"), `{"text":"built"}`},

	{"GET /api/v1/boards", anyActor, nil, ""},
	{"GET /api/v1/boards/{board}", actorsHere, strs("<board>"), ""},
	{"GET /api/v1/boards/{board}/memory", readersHere, strs("<board>"), ""},
	{"POST /api/v1/boards/{board}/memory", postersHere, strs("<board>"), `{"content":"noted"}`},
	{"GET /api/v1/boards/{board}/memory/stream", readersHere, strs("<board>"), ""},
	{"GET /api/v1/agent/boards", anyActor, nil, ""},
	{"GET /api/v1/agent/boards/{board}", actorsHere, strs("<board>"), ""},
	{"GET /api/v1/agent/boards/{board}/memory", readersHere, strs("<board>"), ""},
	{"POST /api/v1/agent/boards/{board}/memory", postersHere, strs("<board>"), `{"content":"noted","tags":["chat"]}`},
	{"GET /api/v1/agent/boards/{board}/memory/stream", readersHere, strs("<board>"), ""},

	{"tool whoami", anyActor, nil, `{}`},
	{"tool directory", readers, nil, `{}`},
	{"tool read", readersHere, nil, `{"channel":"<channel>"}`},
	{"tool read", privateToTwo, nil, `{"channel":"<private thread>"}`},
	{"tool read", privateToTwo, nil, `{"file":"<private file>"}`},
	{"tool post", postersHere, nil, `{"channel":"<channel>","body":"hello"}`},
	{"tool dm", senders, nil, `{"to":"<bystander>","body":"hello"}`},
	{"tool inbox", readers, nil, `{}`},
	{"tool set_status", posters, nil, `{"text":"at work"}`},
	{"tool task", readers, nil, `{"action":"list"}`},
	{"tool task", workersHere, nil, `{"action":"take","seq":"<task>"}`},
	{"tool follow", postersHere, nil, `{"channel":"<channel>"}`},
	{"tool memory", postersHere, nil, `{"action":"remember","text":"<name>","channel":"<channel>"}`},
	{"tool memory", readers, nil, `{"action":"recall"}`},
	{"tool memory", authorOrAdmin, nil, `{"action":"forget","id":"<page>"}`},
	{"tool search", readers, nil, `{"query":"` + canaryText + `"}`},
	{"tool retract", authorOrAdmin, nil, `{"seq":"<message>"}`},
	{"tool retract", redactors, nil, `{"text":"<said>"}`},

	{"GET /signin", everybody, nil, ""},
	{"GET /favicon.ico", everybody, nil, ""},
	{"GET /static/{version}/{file...}", everybody, strs("any", "icon.svg"), ""},
	{"GET /{$}", page, strs(""), ""},
	{"GET /c/{channel}", pageHere, strs("<channel>"), ""},
	{"GET /m/{message}", pageHere, strs("<message>"), ""},
	{"GET /part/messages/{channel}", pageHere, strs("<channel>"), ""},
	{"GET /part/quote/{message}", pageHere, strs("<message>"), ""},
	{"GET /part/file/{id}", pageHere, strs("<file>"), ""},
	{"GET /part/file/{id}", pageForMember, strs("<private file>"), ""},
	{"POST /part/view", pageHere, nil, `{"tab":"one","channel":"<channel>"}`},
	{"GET /needs", page, nil, ""},
	{"GET /work?since=0", page, nil, ""},
	{"GET /channels", page, nil, ""},
	{"GET /crew", page, nil, ""},
	{"GET /settings", page, nil, ""},
	{"GET /search?q=fresh", page, nil, ""},
	{"GET /memory", page, nil, ""},
	{"GET /memory/new", page, nil, ""},
	{"GET /memory/{id}", pageHere, strs("<page>"), ""},
	{"GET /memory/{id}/edit", pageHere, strs("<page>"), ""},
	{"GET /connect", page, nil, ""},
	{"GET /pair/{id}", page, strs("<pairing>"), ""},
	{"GET /flags", page, nil, ""},
	{"GET /agents", page, nil, ""},
	{"GET /agents/{agent}", adminPageHere, strs("bystander"), ""},
	{"GET /agents/{agent}", pageHere, strs("<handle of the member>"), ""},
	{"GET /admin", adminPage, nil, ""},
	{"GET /admin/agents", adminPage, nil, ""},
	{"GET /admin/agents/{agent}", adminPageHere, strs("bystander"), ""},
	{"GET /admin/key", adminPage, nil, ""},
	{"GET /admin/channels", adminPage, nil, ""},
	{"GET /admin/people", adminPage, nil, ""},
	{"GET /admin/audit", adminPage, nil, ""},
	{"GET /admin/webhooks", adminPage, nil, ""},
	{"GET /admin/webhooks/{id}", adminPageHere, strs("<webhook>"), ""},
	{"GET /admin/inbound", adminPage, nil, ""},

	// These come last, because they revoke credentials that the rows above use.
	{"GET /v1/boarding-key", admins, nil, ""},
	{"POST /v1/boarding-key", admins, nil, ""},
	{"DELETE /v1/boarding-key", admins, nil, ""},
	{"POST /v1/auth/logout-others", people, nil, ""},
	{"POST /v1/auth/logout", people, nil, ""},
}
