package db_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"aboard/internal/account"
	"aboard/internal/board"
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
	all := got(plans())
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
	all := got(plans())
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
		steps, noticed := got(plans())[query], false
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
		got(services.Inbox.List(ctx, agent, wire.InboxQuery{Ack: true}))
		got(services.Directory.Whoami(ctx, agent, false))
		got(services.Inbox.ReadChannel(ctx, agent, "shop", inbox.Position{}))
		got(services.Directory.Channels(ctx, agent, false))
		got(services.Directory.Directory(ctx, agent))
		got(services.Core.Holds(ctx, agent, nil))
	}
	quiet() // This takes what news is left.
	before := store.Stats()
	quiet()
	if after := store.Stats(); after != before {
		t.Errorf("the counts of writes went from %+v to %+v", before, after)
	}
}

func recordedStore(t *testing.T) (*db.DB, func() (map[string][]string, error)) {
	store := got(db.Open(t.Context(), db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)}))
	t.Cleanup(func() { check(store.Close()) })
	return store, store.Record()
}

// everydayWork makes each call that agents and people make all day, and returns one of the agents.
func everydayWork(t *testing.T, store *db.DB) (*door.Services, board.Caller) {
	ctx := t.Context()
	services := server.NewServices(store, server.Options{Board: board.Options{URL: "http://localhost"}})
	_, code, _ := strings.Cut(got(services.Accounts.Bootstrap(ctx, "", "ada")).Link, "#code=")
	session := got(services.Accounts.Verify(ctx, "", code, "")).Session
	ada := got(services.Accounts.Authenticate(ctx, account.Credentials{Credential: session}))
	enlist := func(handle string) board.Caller {
		token := got(services.Accounts.BoardAgent(ctx, ada, wire.NewAgent{Handle: handle}, "")).Token
		return got(services.Accounts.Authenticate(ctx, account.Credentials{Credential: token, Hand: "first"}))
	}
	claude, codex := enlist("claude-shop"), enlist("codex-shop")
	everyone := []board.Caller{claude, codex, got(codex.WithHand("second")), ada}
	for _, c := range everyone {
		got(services.Directory.Whoami(ctx, c, true))
	}
	for range 12 { // More than one answer holds.
		got(services.Core.Post(ctx, claude, "shop", wire.Post{Body: "@codex-shop the cart is ready"}, ""))
		got(services.Core.Post(ctx, claude.Quiet(), "shop", wire.Post{Body: "tests pass"}, ""))
	}
	question := wire.Post{Body: "@everyone which port?", Metadata: []byte(`{"blocked":true}`)}
	asked := got(services.Core.Post(ctx, claude, "shop", question, "key")).Message
	got(services.Flags.List(ctx, ada, wire.FlagQuery{}))
	for _, c := range everyone {
		got(services.Core.SetStatus(ctx, c, wire.SetStatus{Text: new("at work")}))
		got(services.Memory.Remember(ctx, c, wire.Remember{Text: c.Handle + " knows the port"}))
		got(services.Inbox.List(ctx, c, wire.InboxQuery{}))
		got(services.Core.Post(ctx, c, "shop", wire.Post{Body: "@claude-shop 8080", ReplyTo: wire.Ref(asked.ID)}, ""))
		got(services.Inbox.List(ctx, c, wire.InboxQuery{Ack: true}))
		got(services.Inbox.List(ctx, c, wire.InboxQuery{Handled: true}))
		for _, at := range []inbox.Position{{}, {Before: &asked.Seq}, {After: &asked.Seq}, {Around: &asked.Seq}} {
			got(services.Inbox.ReadChannel(ctx, c, "shop", at))
		}
		got(services.Inbox.Message(ctx, c, asked.ID))
		got(services.Directory.Directory(ctx, c))
		got(services.Directory.Follow(ctx, c, "general", true))
	}
	got(services.Core.Post(ctx, ada, "shop", wire.Post{Body: "@codex-shop thanks"}, ""))
	got(services.Core.DM(ctx, claude, wire.DM{To: "codex-shop", Post: wire.Post{Body: "over to you"}}, ""))
	token := got(services.Accounts.BoardAgent(ctx, ada, wire.NewAgent{Handle: "retrier"}, "")).Token
	for range 2 {
		retrying := got(services.Accounts.Authenticate(ctx, account.Credentials{Credential: token, Call: "lost"}))
		got(services.Inbox.List(ctx, retrying, wire.InboxQuery{Ack: true}))
	}
	got(services.Core.SetStatus(ctx, claude, wire.SetStatus{Holds: []string{"path:cart/"}}))
	got(services.Core.Holds(ctx, codex, []string{"cart/total.go"}))
	got(services.Core.SetStatus(ctx, claude, wire.SetStatus{Holds: []string{"migration-028+"}}))
	for range 12 { // Most of a board's tasks are done.
		old := got(services.Core.Post(ctx, ada, "shop", wire.Post{Body: "tidy up", Task: true}, "")).Message
		got(services.Core.Post(ctx, ada, "shop", wire.Post{Body: "ok", ReplyTo: wire.Ref(old.ID), Done: new(true)}, ""))
	}
	task := got(services.Core.Post(ctx, ada, "shop", wire.Post{Body: "@claude-shop migrate", Task: true}, "")).Message
	got(services.Core.Post(ctx, ada, "shop", wire.Post{Body: "deploy", Task: true, Needs: []int64{task.Seq}}, ""))
	got(services.Wakes.Ask(ctx, claude, wire.Wake{Seqs: []int64{task.Seq}, Pass: true}))
	got(services.Tasks.Take(ctx, claude, wire.TakeTask{}, ""))
	got(services.Core.CloseHand(ctx, claude))
	got(services.Core.Post(ctx, claude, "shop", wire.Post{Body: "ok", ReplyTo: wire.Ref(task.ID), Done: new(true)}, ""))
	got(services.Tasks.List(ctx, codex, wire.TaskQuery{State: "all"}))
	got(services.Tasks.Work(ctx, ada, nil, 10))
	got(services.Core.ClearStatus(ctx, claude))
	check(store.WriteBackground(ctx, ada.BoardID, func(tx *db.Tx) error {
		search.Transcript(ada.BoardID).Advance(tx)
		return nil
	}))
	got(services.Search.Search(ctx, codex, wire.SearchQuery{Q: "is the cart ready?"}))
	got(services.Memory.Recall(ctx, codex, wire.RecallQuery{Q: "port"}))
	got(services.Core.Delete(ctx, claude, asked.ID))
	opened := got(services.Streams.Open(ctx, codex, stream.Query{After: new(int64(0))}))
	defer opened.Close()
	got(opened.Next(ctx))
	for _, c := range everyone {
		got(services.Directory.Channels(ctx, c, false))
	}
	return services, codex
}

func got[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
