package memory

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/db/dbtest"
	"aboard/internal/fault"
	"aboard/internal/server"
	"aboard/internal/wire"
)

// leak has characters that JSON escaping, HTML escaping and case folding each change. marker is its last part, which
// can be found after any of them.
const leak, marker = `p"ä<ss\wörd&Zq9xWv7kTr`, "zq9xwv7ktr"

func redact(c *boardtest.Caller, text string) *boardtest.Response {
	return c.Do("POST /v1/redactions", M{"text": text})
}

func hasMarker(data []byte) bool { return bytes.Contains(bytes.ToLower(data), []byte(marker)) }

// filesWithMarker searches the data directory while the server runs.
func filesWithMarker(t *testing.T, b *boardtest.Board) (names []string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(b.Config().Data, "*"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if hasMarker(data) {
			names = append(names, filepath.Base(file))
		}
	}
	return names
}

func TestARedactedTextIsInNoRouteAndNoFile(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	live := pilot.Stream("")
	post := M{
		"body":     "@pilot log in with " + leak + " twice: " + leak,
		"metadata": M{"env": []any{M{leak: "x" + leak}}, "n": json.Number("12345678901234567890")},
	}
	first := boardtest.As[wire.Posted](scout.With(wire.HeaderIdempotency, "once").Try("general", post)).Message
	pilot.Hand("other").Reply("general", first.Seq, "thanks")
	scout.DM("pilot", "again "+leak)
	scout.Delete(scout.Post("general", "oops "+leak).Message.Seq)
	remember(scout, M{"text": "The password is " + leak})
	page := remember(scout, M{"title": "About " + leak, "text": "old " + leak})
	remember(scout, M{"title": "About " + leak, "text": "new"})
	scout.Do("POST "+entries(b), M{"content": "note " + leak, "tags": []string{leak}, "source": leak}).Is(200)
	scout.Do("POST "+entries(b), M{"content": "labelled", "tags": []string{"chat", leak}, "source": leak}).Is(200)
	scout.Status("trying "+leak, "key "+leak)
	pilot.Do("PUT /v1/status", M{"holds": []string{"key " + leak}}).Refused(409, fault.Held)
	scout.Do("PATCH /v1/channels/general", M{"topic": "see " + leak}).OK()
	forceIndexing(pilot)
	late := scout.Post("general", "not yet indexed "+leak).Message
	live.Through(late.Seq)
	if !dbtest.Shared() && len(filesWithMarker(t, b)) == 0 {
		t.Fatal("the byte search cannot see the text even before")
	}

	got := boardtest.As[wire.Redacted](redact(scout, leak))
	if got.Messages != 4 || got.Memories != 3 || !strings.Contains(strings.ToLower(got.Detail), "rotate") {
		t.Errorf("got %+v", got)
	}
	want(t, filesWithMarker(t, b))
	if event := live.Next(wire.EventRedacted); len(event.Messages) != 4 || event.Messages[0] != first.Seq {
		t.Errorf("got %+v", event)
	}

	masked := pilot.Quiet().Message(first.Seq).Message
	if *masked.Body != "@pilot log in with [redacted] twice: [redacted]" ||
		string(masked.Metadata) != `{"env":[{"[redacted]":"x[redacted]"}],"n":12345678901234567890}` {
		t.Errorf("got %s with %s", *masked.Body, masked.Metadata)
	}
	scout.Do("DELETE /v1/status", nil).OK()
	answers := []*boardtest.Response{
		scout.With(wire.HeaderIdempotency, "once").Try("general", post), pilot.Do("POST /v1/inbox", M{"notice": true}),
		b.Owner.Get("/v1/audit"),
	}
	for _, path := range []string{
		"/v1/whoami?map=true", "/v1/actors", "/v1/channels", "/v1/holds",
		"/v1/channels/general/messages", "/v1/channels/@scout/messages",
		"/v1/memory", "/v1/memory/" + page.ID + "/versions", "/v1/search?q=log+twice+again+indexed", entries(b),
	} {
		answers = append(answers, pilot.Do("GET "+path, nil))
	}
	for _, r := range answers {
		if hasMarker(r.OK().Body) {
			t.Errorf("%s", r)
		}
	}
	for _, event := range pilot.Stream("after=0").Through(late.Seq) {
		if hasMarker([]byte(event.Data)) {
			t.Errorf("the replay has %s", event.Data)
		}
	}
	want(t, search(pilot, "q="+marker))
	want(t, recall(pilot, "q="+marker))
	want(t, search(pilot, "q=twice"), *masked.Body)
	want(t, recall(pilot, "title=About+[redacted]"), "new")
	scout.Do("POST /v1/memory", M{"text": "The password is [redacted]"}).Is(200)
	if hasMarker([]byte(b.Log())) {
		t.Error("the log has the text")
	}
}

func redacted(c *boardtest.Caller, body M) wire.Redacted {
	return boardtest.As[wire.Redacted](c.Quiet().Do("POST /v1/redactions", body))
}

func counts(t *testing.T, got wire.Redacted, wanted ...int) {
	t.Helper()
	if all := []int{got.Messages, got.Memories, got.Statuses, got.Topics, got.Remaining}; !slices.Equal(all, wanted) {
		t.Errorf("got %+v, want the counts %v", got, wanted)
	}
}

func TestAnAgentMasksACommonWordOnlyInWhatItWrote(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	scout.Post("general", "the migration is mine")
	remember(scout, M{"title": "Plan", "text": "migration first"})
	scout.Status("on the migration")
	pilot.Post("general", "whose migration?")
	pilot.DM("ada", "a private migration")
	remember(pilot, M{"title": "Plan", "text": "migration last"})
	remember(pilot, M{"text": "A shelved migration.", "shelf": true})
	pilot.Status("waiting for the migration")
	pilot.Do("PATCH /v1/channels/general", M{"topic": "migration talk"}).OK()

	b.Owner.Waiting() // Her first call after a new word writes, so make it before counting commits.
	commits := b.Commits()
	counts(t, redacted(scout, M{"text": "migration", "dryRun": true}), 1, 1, 1, 0, 4)
	counts(t, redacted(b.Owner, M{"text": "migration", "dryRun": true}), 3, 2, 2, 1, 0)
	if b.Commits() != commits {
		t.Error("a dry run wrote something")
	}
	got := redacted(scout, M{"text": "migration"})
	counts(t, got, 1, 1, 1, 0, 4)
	if !strings.Contains(got.Detail, "4 copies") || !strings.Contains(got.Detail, "admin") {
		t.Errorf("got %q", got.Detail)
	}
	want(t, sorted(search(b.Owner, "q=migration")), "a private migration", "whose migration?")
	want(t, sorted(recall(b.Owner, "q=migration")), "A shelved migration.", "migration last")
	want(t, []string{b.Owner.Channel("general").Topic, new(pilot.Whoami()).OwnStatus().Text},
		"migration talk", "waiting for the migration")
	refusal := redact(scout, "migration").Refused(403, fault.Forbidden)
	if !strings.Contains(refusal.Detail, "4 copies") {
		t.Errorf("got %q", refusal.Detail)
	}
}

func TestHoldingASentenceGivesNoRightToMaskIt(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	one, two := scout.Hand("one"), scout.Hand("two")
	const sentence = "never deploy on friday"
	one.Status("an old line")
	b.Owner.Post("general", sentence)
	two.Status("holding", sentence)
	one.Do("PUT /v1/status", M{"holds": []string{sentence}}).Refused(409, fault.Held)
	counts(t, redacted(scout, M{"text": sentence}), 0, 0, 2, 0, 1)
	want(t, search(b.Owner, "q=friday"), sentence)
}

func TestAnAdminOrACredentialMasksEverywhere(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot, grace := b.Agent("scout"), b.Agent("pilot"), b.Invite("grace", "member")
	scout.Post("general", "an honest opinion")
	scout.Post("general", M{"body": "use " + githubToken + " today", "allowSecret": true})
	scout.Post("@grace", M{"body": "between the two of us " + githubToken, "allowSecret": true})

	for _, text := range []string{"an honest opinion", githubToken + " today", "use " + githubToken} {
		redact(pilot, text).Refused(403, fault.Forbidden)
		redact(grace, text).Refused(403, fault.Forbidden)
	}
	for _, text := range []string{"seven77", "  seven77  ", "redacted", "nul\x00in the text"} {
		redact(b.Owner, text).Refused(422, fault.Invalid)
	}
	counts(t, redacted(pilot, M{"text": " " + githubToken + "\n"}), 1, 0, 0, 0, 0)
	counts(t, redacted(b.Owner, M{"text": "honest opinion"}), 1, 0, 0, 0, 0)
	counts(t, redacted(b.Owner, M{"text": "the two of us"}), 0, 0, 0, 0, 0)
	want(t, search(grace, "q=between&channel=@scout"), "between [redacted] [redacted]")
	entry := boardtest.As[wire.Audit](b.Owner.Get("/v1/audit")).Entries[2]
	if entry.By != "pilot" || entry.Action != "text.redacted" {
		t.Errorf("got %+v", entry)
	}
}

func TestARightGuessAtAPrivateTextIsAnsweredAsAWrongOneIs(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	b.Invite("grace", "member").Post("@scout", M{"body": "the offer is 90000 " + githubToken, "allowSecret": true})
	remember(scout, M{"text": "the offer is 90000", "shelf": true})
	posting := func(text string) *boardtest.Response {
		pilot.Post("general", text)
		return redact(pilot, text)
	}
	dry := func(c *boardtest.Caller) func(string) *boardtest.Response {
		return func(text string) *boardtest.Response {
			return c.Do("POST /v1/redactions", M{"text": text, "dryRun": true})
		}
	}
	by := func(c *boardtest.Caller) func(string) *boardtest.Response {
		return func(text string) *boardtest.Response { return redact(c, text) }
	}
	for _, c := range []struct {
		guess        func(string) *boardtest.Response
		right, wrong string
	}{
		{by(pilot), "offer is 90000", "offer is 80000"},
		{posting, "offer is 90000", "offer is 80000"},
		{by(scout.Scoped("read", "post")), "is 90000 ghp", "is 80000 ghp"},
		{dry(pilot), githubToken, githubToken + "x"},
		{by(pilot), githubToken, githubToken + "x"},
		{dry(b.Owner), "90000 [redacted]", "80000 [redacted]"},
		{by(b.Owner), "90000 [redacted]", "80000 [redacted]"},
	} {
		scout.Ack()
		if right, wrong := c.guess(c.right).String(), c.guess(c.wrong).String(); right != wrong {
			t.Errorf("%q:\n%s\n%s", c.right, right, wrong)
		}
	}
}

func TestARedactionThatMatchesNothingSaysSoAndWritesNothing(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	const hook = "https://hooks.slack.com/services/T01/B02/"
	scout.Post("general", "hooks look like "+hook)
	commits := b.Commits()
	for c, text := range map[*boardtest.Caller]string{
		scout: hook + strings.Repeat("aB3", 8), b.Owner: "CREATE TABLE messages",
	} {
		if got := redacted(c, M{"text": text}); !strings.Contains(got.Detail, "Nothing") {
			t.Errorf("got %+v", got)
		}
	}
	redact(scout, githubToken+" CREATE TABLE messages").Refused(403, fault.Forbidden)
	if b.Commits() != commits {
		t.Error("something was written")
	}
}

func TestAHoldThatARedactionEndsIsToldToItsHolder(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	holder := b.Agent("scout").Hand("one")
	holder.Status("migrating", "migration-028", "path:db/")
	wait := holder.Wait(wire.InboxQuery{})
	redact(b.Owner, "migration-028").OK()
	steps := boardtest.As[wire.Inbox](wait()).Since.Steps
	if len(steps) != 1 || steps[0].Kind != wire.StepExpired {
		t.Fatalf("got %+v", steps)
	}
	want(t, steps[0].Holds, "[redacted]")
	want(t, new(holder.Whoami()).OwnStatus().Holds, "path:db/")
}

func TestASaveThatBeganBeforeARedactionCannotBringTheTextBack(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	for _, body := range []M{{"title": "Access", "text": "use " + leak}, {"text": "use " + leak}} {
		m := remember(b.Owner, body)
		redact(b.Owner, leak).OK()
		b.Owner.Do("PATCH /v1/memory/"+m.ID, M{"text": m.Text + " now", "ifVersion": 1}).
			Refused(409, fault.StaleVersion)
		b.Owner.Do("PATCH /v1/memory/"+m.ID, M{
			"text": "use the vault", "ifVersion": memory(b.Owner, m.ID).Version,
		}).OK()
	}
}

func TestALargeRedactionCommitsInBatches(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	for i := range 350 {
		scout.Post("general", fmt.Sprint(i, " has ", leak))
	}
	want(t, search(scout, "limit=1&q=349"), "349 has "+leak)
	commits := b.Commits()
	counts(t, redacted(scout, M{"text": leak}), 350, 0, 0, 0, 0)
	if got := b.Commits() - commits; got != 13 { // 6 KiB each, with 200 bytes for a row
		t.Errorf("it took %d commits", got)
	}
	want(t, search(scout, "q="+marker))
	want(t, filesWithMarker(t, b))
}

func TestARedactionBesideALongReadSaysWhatIsLeftAndFinishesLater(t *testing.T) {
	t.Parallel()
	if dbtest.Shared() {
		t.Skip("only SQLite's files are wiped")
	}
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	for i := range 200 {
		scout.Post("general", fmt.Sprint(strings.Repeat("padding ", i), leak))
	}
	// An export whose output is not read keeps its snapshot open.
	unread, out := io.Pipe()
	exported := make(chan error)
	go func() { exported <- server.Export(t.Context(), b.Config(), out, func(_, _ int64) {}) }()
	if _, err := unread.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}

	if got := redacted(scout, M{"text": leak}); got.Messages != 200 || !strings.Contains(got.Detail, "export") {
		t.Errorf("got %+v", got)
	}
	scout.Post("general", "writers go on")
	b.Restart()
	if len(filesWithMarker(t, b)) == 0 {
		t.Fatal("the export kept no copy, so this tests nothing")
	}
	_ = unread.Close()
	<-exported
	boardtest.Eventually(t, "the files have no copy", func() bool { return len(filesWithMarker(t, b)) == 0 })
}

func TestARedactionStaysOnItsBoard(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	other := b.Another("eve").Owner
	other.Post("general", "the same words")
	b.Owner.Post("general", "the same words")
	redact(b.Owner, "same words").OK()
	want(t, search(other, "q=words"), "the same words")
}

func TestRedactionWorksWhileOthersReadAndPost(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	for i := range 60 {
		scout.Post("general", fmt.Sprint(strings.Repeat("padding ", i*7), leak))
	}
	stop := make(chan struct{})
	var busy sync.WaitGroup
	for i := range 4 {
		other := b.Agent(fmt.Sprint("agent-", i))
		busy.Go(func() {
			for {
				for _, r := range []*boardtest.Response{
					other.Try("work", "still here"), other.Get("/v1/channels/general/messages"),
					other.Get("/v1/search?q=padding"),
				} {
					if r.Status/100 != 2 {
						t.Errorf("%s", r)
					}
				}
				select {
				case <-stop:
					return
				default:
				}
			}
		})
	}
	answer := redact(scout, leak)
	left := filesWithMarker(t, b)
	close(stop)
	busy.Wait()
	if got := boardtest.As[wire.Redacted](answer); got.Messages != 60 {
		t.Errorf("got %+v", got)
	}
	want(t, left)
}
