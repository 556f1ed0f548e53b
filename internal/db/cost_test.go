package db_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/boardtest/must"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/door"
	"aboard/internal/inbox"
	"aboard/internal/search"
	"aboard/internal/server"
	"aboard/internal/stream"
	"aboard/internal/webhook"
	"aboard/internal/wire"
)

// The tables that grow with a board's history.
const growing = `(messages|words|hand_words|events|audit|idempotency|search_terms|tasks|wakes|numbers)`

var (
	// A step that reads a whole table or index, in SQLite's words and in PostgreSQL's.
	wholeTable = regexp.MustCompile(`^SCAN |AUTOMATIC|ANY\(|Seq Scan|Index (Only )?Scan [^:]*$`)
	noTable    = regexp.MustCompile(`^SCAN (json_each|\w+ VIRTUAL|\(subquery|(\d+ )?CONSTANT ROW|\d+-ROW VALUES)`)
	// A step that narrows a growing table to no less than a board.
	wholeBoard = regexp.MustCompile(`\b` + growing + `(\b|_).*\(board ?= ?(\?|\$\d+)\)$`)
)

func wasteful(step string) bool {
	return wholeTable.MatchString(step) && !noTable.MatchString(step) || wholeBoard.MatchString(step)
}

func TestEverydayWorkIsAllIndexLookups(t *testing.T) {
	store, plans := recordedStore(t)
	everydayWork(t, store)
	all := must.Get(plans())
	if len(all) < 50 {
		t.Fatalf("only %d statements were recorded", len(all))
	}
	for query, steps := range all {
		for _, step := range steps {
			// Reading back what a subquery gave is no scan of a table.
			subquery := slices.Contains(steps, strings.Replace(step, "SCAN ", "CO-ROUTINE ", 1)) &&
				strings.HasPrefix(step, "SCAN ")
			if wasteful(step) && !subquery {
				t.Errorf("%s\nin the plan of: %s", step, strings.Join(strings.Fields(query), " "))
			}
		}
	}
}

// Words and deliveries stay when they are done with, so the few that are not have indexes of their own.
func TestWhatIsPendingIsNotSoughtAmongAllThatEverCame(t *testing.T) {
	store, plans := recordedStore(t)
	everydayWork(t, store)
	check(store.Read(t.Context(), func(tx *db.Tx) error {
		new(webhook.Hook).Next(tx, 1)
		new(webhook.Hook).Pending(tx, []string{})
		return nil
	}))
	all := must.Get(plans())
	for condition, index := range map[string]string{
		`hw.state = 0`:                      "hand_words_untold",
		`hw.state < 2`:                      "hand_words_pending",
		`hw.state > 0`:                      "hand_words_shown",
		`done_seq = 0 AND seq > $2`:         "tasks_unfinished",
		`told_in = $2`:                      "hand_words_by_call",
		`state = 'pending'`:                 "webhook_deliveries_due",
		`actor = $1 AND NOT handled`:        "words_unhandled",
		`actor = $2 AND NOT handled`:        "words_unhandled",
		`WHERE NOT handled`:                 "words_unhandled",
		`channel = $3 AND answered_by = ''`: "words_unanswered",
	} {
		asked := false
		for query, steps := range all {
			if !strings.Contains(query, condition) {
				continue
			}
			asked = true
			if plan := strings.Join(steps, "\n"); !strings.Contains(plan, index) {
				t.Errorf("%s is not used by %s\n%s", index, strings.Join(strings.Fields(query), " "), plan)
			}
		}
		if !asked {
			t.Errorf("no statement has %s", condition)
		}
	}
}

func TestAQueryThatGrowsWithHistoryIsNoticed(t *testing.T) {
	for _, query := range []string{
		`SELECT id FROM messages WHERE body = $1`,
		`SELECT id FROM messages WHERE board = $1 AND body = 'x'`,
	} {
		store, plans := recordedStore(t)
		check(store.Read(t.Context(), func(tx *db.Tx) error {
			db.Values[string](tx, query, "x")
			return nil
		}))
		steps, noticed := must.Get(plans())[query], false
		for _, step := range steps {
			noticed = noticed || wasteful(step)
		}
		if !noticed {
			t.Errorf("%s passes with the plan %q", query, steps)
		}
	}
}

func TestACallWithNoNewsCommitsNothing(t *testing.T) {
	store, _ := recordedStore(t)
	services, agent := everydayWork(t, store)
	ctx := t.Context()
	quiet := func() {
		must.Get(services.Inbox.List(ctx, agent, wire.InboxQuery{Ack: true}))
		must.Get(services.Directory.Whoami(ctx, agent, false))
		must.Get(services.Inbox.ReadChannel(ctx, agent, "shop", inbox.Position{}))
		must.Get(services.Directory.Channels(ctx, agent, false))
		must.Get(services.Directory.Directory(ctx, agent))
		must.Get(services.Core.Holds(ctx, agent, nil))
	}
	quiet() // This takes what news is left.
	before := store.Stats()
	quiet()
	if after := store.Stats(); after != before {
		t.Errorf("the counts of writes went from %+v to %+v", before, after)
	}
}

func recordedStore(t *testing.T) (*db.DB, func() (map[string][]string, error)) {
	store := must.Get(db.Open(t.Context(), db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)}))
	t.Cleanup(func() { check(store.Close()) })
	return store, store.Record()
}

// everydayWork makes each call that agents and people make all day, and returns one of the agents.
func everydayWork(t *testing.T, store *db.DB) (*door.Services, board.Caller) {
	ctx := t.Context()
	services := server.NewServices(store, server.Options{Board: board.Options{URL: "http://localhost"}})
	_, code, _ := strings.Cut(must.Get(services.Accounts.Bootstrap(ctx, "", "ada")).Link, "#code=")
	session := must.Get(services.Accounts.Verify(ctx, "", code, "")).Session
	ada := must.Get(services.Accounts.Authenticate(ctx, account.Credentials{Credential: session}))
	enlist := func(handle string) board.Caller {
		token := must.Get(services.Accounts.BoardAgent(ctx, ada, wire.NewAgent{Handle: handle}, "")).Token
		return must.Get(services.Accounts.Authenticate(ctx, account.Credentials{Credential: token, Hand: "first"}))
	}
	claude, codex := enlist("claude-shop"), enlist("codex-shop")
	everyone := []board.Caller{claude, codex, must.Get(codex.WithHand("second")), ada}
	for _, c := range everyone {
		must.Get(services.Directory.Whoami(ctx, c, true))
	}
	for range 12 { // More than one answer holds.
		must.Get(services.Core.Post(ctx, claude, "shop", wire.Post{Body: "@codex-shop the cart is ready"}, ""))
		must.Get(services.Core.Post(ctx, claude.Quiet(), "shop", wire.Post{Body: "tests pass"}, ""))
	}
	question := wire.Post{Body: "@everyone which port?", Metadata: []byte(`{"blocked":true}`)}
	asked := must.Get(services.Core.Post(ctx, claude, "shop", question, "key")).Message
	must.Get(services.Flags.List(ctx, ada, wire.FlagQuery{}))
	for _, c := range everyone {
		must.Get(services.Core.SetStatus(ctx, c, wire.SetStatus{Text: new("at work")}))
		must.Get(services.Memory.Remember(ctx, c, wire.Remember{Text: c.Handle + " knows the port"}))
		must.Get(services.Inbox.List(ctx, c, wire.InboxQuery{}))
		must.Get(services.Core.Post(ctx, c, "shop",
			wire.Post{Body: "@claude-shop 8080", ReplyTo: wire.Ref(asked.ID)}, ""))
		must.Get(services.Inbox.List(ctx, c, wire.InboxQuery{Ack: true}))
		must.Get(services.Inbox.List(ctx, c, wire.InboxQuery{Handled: true}))
		for _, at := range []inbox.Position{{}, {Before: &asked.Seq}, {After: &asked.Seq}, {Around: &asked.Seq}} {
			must.Get(services.Inbox.ReadChannel(ctx, c, "shop", at))
		}
		must.Get(services.Inbox.Message(ctx, c, asked.ID))
		must.Get(services.Directory.Directory(ctx, c))
		must.Get(services.Directory.Follow(ctx, c, "general", true))
	}
	must.Get(services.Core.Post(ctx, ada, "shop", wire.Post{Body: "@codex-shop thanks"}, ""))
	must.Get(services.Core.DM(ctx, claude, wire.DM{To: "codex-shop", Post: wire.Post{Body: "over to you"}}, ""))
	token := must.Get(services.Accounts.BoardAgent(ctx, ada, wire.NewAgent{Handle: "retrier"}, "")).Token
	for range 2 {
		retrying := must.Get(services.Accounts.Authenticate(ctx, account.Credentials{Credential: token, Call: "lost"}))
		must.Get(services.Inbox.List(ctx, retrying, wire.InboxQuery{Ack: true}))
	}
	must.Get(services.Core.SetStatus(ctx, claude, wire.SetStatus{Holds: []string{"path:cart/"}}))
	must.Get(services.Core.Holds(ctx, codex, []string{"cart/total.go"}))
	must.Get(services.Core.SetStatus(ctx, claude, wire.SetStatus{Holds: []string{"migration-028+"}}))
	for range 12 { // Most of a board's tasks are done.
		old := must.Get(services.Core.Post(ctx, ada, "shop", wire.Post{Body: "tidy up", Task: true}, "")).Message
		must.Get(services.Core.Post(ctx, ada, "shop",
			wire.Post{Body: "ok", ReplyTo: wire.Ref(old.ID), Done: new(true)}, ""))
	}
	task := must.Get(services.Core.Post(ctx, ada, "shop",
		wire.Post{Body: "@claude-shop migrate", Task: true}, "")).Message
	must.Get(services.Core.Post(ctx, ada, "shop", wire.Post{Body: "deploy", Task: true, Needs: []int64{task.Seq}}, ""))
	must.Get(services.Wakes.Ask(ctx, claude, wire.Wake{Seqs: []int64{task.Seq}, Pass: true}))
	must.Get(services.Tasks.Take(ctx, claude, wire.TakeTask{}, ""))
	must.Get(services.Core.CloseHand(ctx, claude))
	must.Get(services.Core.Post(ctx, claude, "shop",
		wire.Post{Body: "ok", ReplyTo: wire.Ref(task.ID), Done: new(true)}, ""))
	must.Get(services.Tasks.List(ctx, codex, wire.TaskQuery{State: "all"}))
	must.Get(services.Tasks.Work(ctx, ada, nil, 10))
	must.Get(services.Core.ClearStatus(ctx, claude))
	check(store.WriteBackground(ctx, ada.BoardID, func(tx *db.Tx) error {
		search.Transcript(ada.BoardID).Advance(tx)
		return nil
	}))
	must.Get(services.Search.Search(ctx, codex, wire.SearchQuery{Q: "is the cart ready?"}))
	must.Get(services.Memory.Recall(ctx, codex, wire.RecallQuery{Q: "port"}))
	must.Get(services.Core.Delete(ctx, claude, asked.ID))
	opened := must.Get(services.Streams.Open(ctx, codex, stream.Query{After: new(int64(0))}))
	defer opened.Close()
	must.Get(opened.Next(ctx))
	for _, c := range everyone {
		must.Get(services.Directory.Channels(ctx, c, false))
	}
	return services, codex
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
