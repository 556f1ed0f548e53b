//go:build unix

package proofs

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"aboard/internal/client"
	"aboard/internal/db"
	"aboard/internal/wire"
)

func postGeneral(t *testing.T, c *client.Client, body string) int64 {
	t.Helper()
	return must(c.Post(t.Context(), "general", wire.Post{Body: body}))(t).Message.Seq
}

// assertStream reads a stream up to the last item of want, and requires exactly those message bodies and reset events.
func assertStream(t *testing.T, stream io.Reader, want ...string) {
	t.Helper()
	var got []string
	for event := range client.Events(stream) {
		switch event.Name {
		case wire.EventReset:
			got = append(got, event.Name)
		case wire.EventMessageCreated:
			got = append(got, *must(event.Decode())(t).Message.Body)
		}
		if slices.Contains(got, want[len(want)-1]) {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the stream carried %q, want %q", got, want)
	}
}

func after(seq int64) url.Values { return url.Values{"after": {fmt.Sprint(seq)}} }

func TestARestoredBoardReusesNoSeq(t *testing.T) {
	t.Parallel()
	source, backup := store{dir: t.TempDir()}, filepath.Join(t.TempDir(), "backup")
	cl := startCluster(t, source, 1)
	postGeneral(t, cl.owner, "the kept lighthouse")
	source.mustAdmin(t, "backup", backup)
	var known int64
	for range 5 {
		known = postGeneral(t, cl.owner, "lost")
	}

	imported, copied := newStore(t), store{dir: t.TempDir()}
	imported.mustAdmin(t, "import", backup)
	check(t, os.WriteFile(filepath.Join(copied.dir, db.File), must(os.ReadFile(backup))(t), 0o600))
	for _, s := range []store{imported, copied} {
		restored := startCluster(t, s, 1)
		owner := restored.client(cl.owner.Credential)
		seq := postGeneral(t, owner, "the new lighthouse")
		assertStream(t, openStream(t, owner, after(known)), "reset", "the new lighthouse")

		restored.nodes[0].kill()
		restored.nodes[0].start()
		if next := postGeneral(t, owner, "after a restart"); next != seq+1 {
			t.Errorf("a plain restart went from %d to %d", seq, next)
		}
		for range 300 { // Enough to have them indexed, on both sides of the gap.
			known = postGeneral(t, owner, "filler")
		}
		if found := must(owner.Search(t.Context(), wire.SearchQuery{Q: "lighthouse"}))(t).Messages; len(found) != 2 {
			t.Errorf("a search finds %d of 2", len(found))
		}
	}
}

func TestStreamsFollowADatabaseThatWasRolledBack(t *testing.T) {
	t.Parallel()
	pg := startPostgres(t)
	cl := startCluster(t, pg.store(), 2)
	first, second := cl.via(0, cl.owner), cl.via(1, cl.owner)
	kept := postGeneral(t, first, "kept")
	open := openStream(t, first, nil)
	move := func(command ...string) {
		pg.stop(syscall.SIGINT)
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir = pg.dir
		check(t, cmd.Run())
		pg.start()
		cl.awaitReady()
	}
	move("cp", "-a", "data", "earlier")
	postGeneral(t, first, "lost")
	assertStream(t, open, "lost")
	// The first node gets this only once its LISTEN connection is back, which must happen before the next stop.
	postGeneral(t, second, "lost too")
	assertStream(t, open, "lost too")
	move("sh", "-c", "rm -r data && mv earlier data")

	fresh := openStream(t, first, nil)
	postGeneral(t, second, "new")
	assertStream(t, fresh, "new")
	assertStream(t, open, "reset", "new")
	assertStream(t, openStream(t, first, after(kept-1)), "kept", "reset", "new")
}
