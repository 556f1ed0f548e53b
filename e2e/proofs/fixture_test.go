//go:build unix

package proofs

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aboard/internal/client"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/server"
	"aboard/internal/wire"
)

var update = flag.Bool("update", false,
	"write the fixture of the present schema; never change one that has been released")

// The credentials of a fixture are rewritten to these, so that the repository holds none that was ever real.
const (
	fixtureSession = "abs_" + "00000000000000000000000000000000"
	fixtureToken   = "ab_" + "00000000000000000000000000000000"
)

// manifest describes a release's database and export, in testdata/schema-N.
type manifest struct {
	Migrations map[string]string `json:"migrations"` // the SHA-256 of each
	Now        time.Time         `json:"now"`
	Requests   []goldenRequest   `json:"questions"`
}

func migrationSums(t *testing.T) map[string]string {
	sums := map[string]string{}
	for _, file := range must(filepath.Glob("../../internal/db/migrations/*.sql"))(t) {
		text := bytes.ReplaceAll(must(os.ReadFile(file))(t), []byte("\r\n"), []byte("\n"))
		sums[filepath.Base(file)] = fmt.Sprintf("%x", sha256.Sum256(text))
	}
	return sums
}

// fixtures returns every release's manifest, by its directory.
func fixtures(t *testing.T) map[string]manifest {
	newest := fmt.Sprint("testdata/schema-", len(migrationSums(t)))
	if _, err := os.Stat(newest); err != nil {
		t.Fatalf("the present schema has no fixture; make it with: go test ./e2e/proofs -run Fixture -update")
	}
	all := map[string]manifest{}
	for _, dir := range must(filepath.Glob("testdata/schema-*"))(t) {
		var r manifest
		check(t, json.Unmarshal(must(os.ReadFile(dir+"/record.json"))(t), &r))
		all[dir] = r
	}
	return all
}

func unzip(t *testing.T, file string) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(file))(t))))(t)))(t)
}

func writeFixture(t *testing.T) {
	s, scratch := store{dir: t.TempDir()}, t.TempDir()
	b := populate(t, s)
	b.Stop()
	opened := must(db.Open(t.Context(), db.Options{Dir: s.dir}))(t)
	check(t, opened.Write(t.Context(), db.NoBoard, func(tx *db.Tx) error {
		tx.Exec(`UPDATE credentials SET hash = $1 WHERE hash = $2`, secret.Hash(fixtureSession),
			secret.Hash(b.Owner.Token))
		tx.Exec(`UPDATE credentials SET hash = $1 WHERE hash = $2`, secret.Hash(fixtureToken),
			secret.Hash(b.scout.Token))
		tx.Exec(`UPDATE webhooks SET secret = 'whsec_AAAAAAAA', url = 'https://receiver.invalid/'`)
		return nil
	}))
	check(t, opened.Close())
	s.mustAdmin(t, "backup", scratch+"/aboard.db")
	s.mustAdmin(t, "export", scratch+"/export.jsonl")

	r := manifest{Migrations: migrationSums(t), Now: b.Now().UTC()}
	r.Requests = sendRequests(t, s, r.Now, fixtureSession, fixtureToken, goldenRequests())
	dir := fmt.Sprint("testdata/schema-", len(r.Migrations))
	check(t, os.MkdirAll(dir, 0o755))
	check(t, os.WriteFile(dir+"/record.json", append(must(json.Marshal(r))(t), '\n'), 0o644))
	for _, name := range strs("aboard.db", "export.jsonl") {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		must(zipper.Write(must(os.ReadFile(scratch + "/" + name))(t)))(t)
		check(t, zipper.Close())
		check(t, os.WriteFile(dir+"/"+name+".gz", packed.Bytes(), 0o644))
	}
}

// sendRequests serves a store with a fixed clock, and returns the requests with their responses filled in.
func sendRequests(
	t *testing.T, s store, now time.Time, session, token string, requests []goldenRequest,
) (answered []goldenRequest) {
	running := must(server.Start(t.Context(), server.Config{
		Data: s.dir, Database: s.url, Listen: "127.0.0.1:0", Now: func() time.Time { return now },
	}))(t)
	defer func() { check(t, running.Close()) }()
	for _, q := range requests {
		c := &client.Client{URL: running.URL(), Credential: session}
		if q.Agent {
			c.Credential, c.Hand = token, "galley"
		}
		method, path, _ := strings.Cut(q.Route, " ")
		body := must(c.Open(t.Context(), client.Request{Method: method, Path: path}))(t)
		q.Answer = nil
		for line := range bytes.Lines(must(io.ReadAll(body))(t)) {
			q.Answer = append(q.Answer, line)
		}
		check(t, body.Close())
		answered = append(answered, q)
	}
	return answered
}

// assertCompatible fails unless the later responses have every value of the earlier ones. New fields are allowed.
func assertCompatible(t *testing.T, earlier, later []goldenRequest) {
	t.Helper()
	decode := func(q goldenRequest) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(must(json.Marshal(q.Answer))(t)))
		decoder.UseNumber()
		check(t, decoder.Decode(&value))
		// A download is recorded in the audit log, and a restored board gives that entry a later seq.
		for _, line := range value.([]any) {
			if entry, _ := line.(object)["audit"].(object); entry["action"] == "board.exported" {
				delete(entry, "seq")
			}
		}
		return value
	}
	for i, q := range earlier {
		for _, difference := range missingFields(q.Route, decode(q), decode(later[i])) {
			t.Error(difference)
		}
	}
}

func missingFields(path string, want, got any) (differences []string) {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name := range want {
			differences = append(differences, missingFields(path+"."+name, want[name], fields[name])...)
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			return strs(fmt.Sprintf("%s has %d items, and had %d", path, len(items), len(want)))
		}
		for i := range want {
			differences = append(differences, missingFields(fmt.Sprintf("%s[%d]", path, i), want[i], items[i])...)
		}
	default:
		if want != got {
			return strs(fmt.Sprintf("%s is %v, and was %v", path, got, want))
		}
	}
	slices.Sort(differences)
	return differences
}

func TestFixturesOfEveryReleaseOpenWhole(t *testing.T) {
	if *update {
		writeFixture(t)
	}
	for dir, r := range fixtures(t) {
		t.Run(filepath.Base(dir)+" as a database", func(t *testing.T) {
			s := store{dir: t.TempDir()}
			check(t, os.WriteFile(filepath.Join(s.dir, db.File), unzip(t, dir+"/aboard.db.gz"), 0o600))
			assertCompatible(t, r.Requests, sendRequests(t, s, r.Now, fixtureSession, fixtureToken, r.Requests))
		})
		for _, name := range strs("export.jsonl", "aboard.db") {
			t.Run(filepath.Base(dir)+" imported from "+name, func(t *testing.T) {
				s := newStore(t)
				check(t, s.importFile(t, unzip(t, dir+"/"+name+".gz")))
				assertCompatible(t, r.Requests, sendRequests(t, s, r.Now, fixtureSession, fixtureToken, r.Requests))
			})
		}
	}
}

func TestReleasedMigrationsAreNeverEdited(t *testing.T) {
	now := migrationSums(t)
	for dir, r := range fixtures(t) {
		for name, sum := range r.Migrations {
			if now[name] != sum {
				t.Errorf("%s has changed since %s was made. "+
					"Databases that already ran it would never get the change: add a migration instead.", name, dir)
			}
		}
	}
}

// serveExport imports an old export into a new store, serves that, and signs its owner in.
func serveExport(t *testing.T, file string) (cl *cluster, owner *client.Client) {
	s := newStore(t)
	check(t, s.importFile(t, unzip(t, file)))
	cl = startCluster(t, s, 1)
	_, code, _ := strings.Cut(strings.TrimSpace(s.mustAdmin(t, "link")), "#code=")
	return cl, cl.client(must(cl.client("").Verify(t.Context(), code))(t).Session)
}

// The export is from the last release with schema 4, whose rules let it reach this state. Its owner is ada.
// The admin grace boarded by-grace and minted the key that keyed joined with. She issued a token for
// joined, which had joined with ada's key, and was removed. Then ada issued a token for by-grace,
// and boarded by-ada. Flags are open in general, in an archived channel, and from a retired agent.
func TestAnUpgradeAppliesTheRulesOfTokensAndFlagsToOldData(t *testing.T) {
	t.Parallel()
	cl, ada := serveExport(t, "testdata/before-issuers.jsonl.gz")
	for agent, want := range map[string][]string{
		"joined": {""}, "keyed": {""}, "by-grace": {"ada"}, "by-ada": {"ada"},
	} {
		var issuers []string
		for _, token := range must(ada.Tokens(t.Context(), agent))(t).Tokens {
			issuers = append(issuers, token.By)
		}
		if !slices.Equal(issuers, want) {
			t.Errorf("the tokens of %s are from %q, want %q", agent, issuers, want)
		}
		must(ada.IssueToken(t.Context(), agent, wire.NewToken{}))(t)
	}
	flags := must(ada.Flags(t.Context(), wire.FlagQuery{}))(t).Messages
	if len(flags) != 1 || flags[0].Channel != "general" {
		t.Errorf("the open flags are %+v", flags)
	}
	reply := must(ada.Search(t.Context(), wire.SearchQuery{Q: "blue"}))(t).Messages[0]
	if reply.Answers == 0 || reply.Answers != reply.ReplyTo.Seq {
		t.Errorf("the reply is %+v", reply)
	}
	key := cl.client(must(ada.MintKey(t.Context(), wire.NewKey{}))(t).Key)
	must(key.Join(t.Context(), wire.Join{Handle: "joined", Rejoin: true}))(t)
	if _, err := key.Join(t.Context(), wire.Join{Handle: "by-ada", Rejoin: true}); !fault.Is(err, fault.Forbidden) {
		t.Errorf("rejoining an agent that was boarded by hand gives %v", err)
	}
}
