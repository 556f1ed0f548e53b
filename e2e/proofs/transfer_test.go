//go:build unix

package proofs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"aboard/internal/boardtest"
	"aboard/internal/client"
	"aboard/internal/db"
	"aboard/internal/db/transfer/dump"
	"aboard/internal/server"
	"aboard/internal/wire"
)

func (s store) importFile(t *testing.T, file []byte) error {
	return server.Import(t.Context(), server.Config{Data: s.dir, Database: s.url}, bytes.NewReader(file),
		func(_, _ int64) {})
}

func (s store) export(t *testing.T) []byte {
	t.Helper()
	return must(command(t, append(strs("admin", "export", "-"), s.flags()...)...).Output())(t)
}

func assertErrorContains(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error that says %q", err, want)
	}
}

func (s store) assertRefuses(t *testing.T, want string, args ...string) {
	t.Helper()
	if out, err := s.admin(t, args...); err == nil || !strings.Contains(out, want) {
		t.Errorf("aboard admin %v: got %v and %q, want a refusal that says %q", args, err, out, want)
	}
}

func TestABoardMovesToAnotherStoreAndBackUnchanged(t *testing.T) {
	t.Parallel()
	first, second, third := store{dir: t.TempDir()}, newStore(t), store{dir: t.TempDir()}
	b := populate(t, first)
	boardtest.Eventually(t, "the search index has been written", func() bool {
		_, marks, _ := bytes.Cut(first.export(t), []byte(`{"table":"search_marks"`))
		_, next, _ := bytes.Cut(marks, []byte("\n"))
		return bytes.HasPrefix(next, []byte(`{"row"`))
	})
	b.Stop()
	file := filepath.Join(t.TempDir(), "board.jsonl")
	exported := first.mustAdmin(t, "export", file)
	imported := second.mustAdmin(t, "import", file)
	if !strings.HasSuffix(imported, exported[strings.LastIndex(exported, "Exported")+2:]) {
		t.Errorf("%q, but %q", exported, imported)
	}
	piped := command(t, "admin", "import", "-", "--data", third.dir)
	piped.Stdin = bytes.NewReader(second.export(t))
	check(t, piped.Run())

	original := must(os.ReadFile(file))(t)
	if !bytes.Equal(third.export(t), original) {
		t.Error("the export changed on its way there and back")
	}
	lines := strings.Split(string(original), "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, `{"table"`) && !strings.HasPrefix(lines[i+1], `{"row"`) {
			t.Errorf("populate leaves a table empty, so nothing shows that it is carried: %.40s", line)
		}
	}
	before := sendRequests(t, first, b.Now(), b.Owner.Token, b.scout.Token, goldenRequests())
	assertCompatible(t, before, sendRequests(t, second, b.Now(), b.Owner.Token, b.scout.Token, goldenRequests()))
}

func TestCopiesTakenUnderLoadAreConsistent(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, newStore(t), 1)
	l := startWorkload(t, cl)
	ways := strs("export", "backup")
	if cl.store.url != "" {
		ways = ways[:1]
	}
	acked := map[string]int64{}
	dir := t.TempDir()
	for _, way := range ways {
		l.advance(50)
		acked[way] = l.acks.Load()
		cl.store.mustAdmin(t, way, filepath.Join(dir, way))
	}
	l.finish()

	for _, way := range ways {
		s := newStore(t)
		s.mustAdmin(t, "import", filepath.Join(dir, way))
		restored := startCluster(t, s, 1)
		// Words and messages are in two tables, which must agree.
		var words []int64
		for more := true; more; {
			inbox := must(hand(restored.client(l.mate.Credential), "sleeps").Inbox(t.Context(), wire.InboxQuery{
				Ack: true, Limit: new(200),
			}))(t)
			for _, word := range inbox.Items {
				if words = append(words, word.Seq); word.Body != l.acked[word.Seq] {
					t.Errorf("%s: word %d is %.30q", way, word.Seq, word.Body)
				}
			}
			more = inbox.More
		}
		if int64(len(words)) < acked[way] {
			t.Fatalf("%s has %d of the %d posts that came before it", way, len(words), acked[way])
		}
		assertSeqs(t, way, words, l.listed[:len(words)])
		next := say(t, restored.client(cl.owner.Credential), "deck", "restored").Message.Seq
		if next <= slices.Max(l.listed) {
			t.Errorf("%s: the next seq is %d, which the board has had", way, next)
		}
	}
}

func TestADamagedFileIsRefusedWithItsLineAndLeavesNothing(t *testing.T) {
	t.Parallel()
	source, target := store{dir: t.TempDir()}, newStore(t)
	populate(t, source).Stop()
	whole := source.export(t)
	lines := strings.SplitAfter(strings.TrimSuffix(string(whole), "\n"), "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "course 20") })
	edit := func(from, to int, with ...string) []byte {
		return []byte(strings.Join(slices.Replace(slices.Clone(lines), from, to, with...), ""))
	}
	line := func(i int) string { return fmt.Sprintf("line %d: ", i+1) }
	crafted := func(h dump.Header, table string, row ...any) []byte {
		var file bytes.Buffer
		w := must(dump.Begin(&file, h))(t)
		check(t, w.Table(table, strs("name", "value")))
		check(t, w.Row(row))
		check(t, w.End())
		return file.Bytes()
	}
	source.mustAdmin(t, "backup", source.dir+"/backup")
	backup := must(os.ReadFile(source.dir + "/backup"))(t)

	for name, damage := range map[string]struct {
		file []byte
		want string
	}{
		"a changed letter": {
			edit(at, at+1, strings.Replace(lines[at], "course", "coarse", 1)), line(at) + "the checksum is wrong",
		},
		"a lost line":     {edit(at, at+1), line(at) + "the checksum is wrong"},
		"a doubled line":  {edit(at, at, lines[at]), line(at+1) + "the checksum is wrong"},
		"a cut in a line": {edit(at, len(lines), lines[at][:30]), line(at) + "the checksum is wrong"},
		"a cut after one": {edit(at, len(lines)), line(at-1) + "the file stops here"},
		"no end":          {edit(len(lines)-1, len(lines)), line(len(lines)-2) + "the file stops here"},
		"two in one":      {slices.Concat(whole, whole), line(len(lines)) + "there is more"},
		"nothing":         {nil, "the file is empty"},
		"a download":      {[]byte(`{"type":"board"}`), "line 1: this is not"},
		"a later format": {
			[]byte(`{"aboard":"export","format":99}`), "line 1: the file has format 99, from a newer aboard",
		},
		"a later schema": {
			crafted(dump.Header{Schema: 999}, "settings", "a", "b"),
			"line 1: the data has format version 999, from a newer aboard",
		},
		"an unknown table": {
			crafted(dump.Header{Schema: 1}, "boards; DROP TABLE people", "a", "b"),
			"line 2: version 1 of the data has no table",
		},
		"a value's type": {crafted(dump.Header{Schema: 1}, "settings", "a", 1), "line 3: value 2"},
		"tables left out": {
			crafted(dump.Header{Schema: 1, Rows: 1}, "settings", "a", "b"), "line 4: the export ends",
		},
		"a backup's letter": {
			bytes.Replace(backup, []byte("course 20"), []byte("coarse 20"), 1), "its checksum is wrong",
		},
		"a backup's end":   {backup[:len(backup)-20], "its checksum is missing"},
		"a backup cut off": {backup[:len(backup)/2], "the backup is damaged"},
		"a backup's crater": {
			slices.Concat(backup[:len(backup)/2], make([]byte, 8192), backup[len(backup)/2+8192:]),
			"the backup is damaged",
		},
	} {
		t.Run(name, func(t *testing.T) {
			assertErrorContains(t, target.importFile(t, damage.file), damage.want)
			target.assertRefuses(t, "there is no board", "export", "-")
		})
	}

	check(t, target.importFile(t, whole))
	assertErrorContains(t, target.importFile(t, whole), "already has a board")
	if !bytes.Equal(target.export(t), whole) {
		t.Error("the refused imports left something behind")
	}
}

func TestAnExportImportsAsEditorsAndShellsSaveIt(t *testing.T) {
	t.Parallel()
	source := store{dir: t.TempDir()}
	populate(t, source).Stop()
	whole := source.export(t)
	windows := bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n"))
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, file := range map[string][]byte{
		"a BOM, CRLF and a blank line": slices.Concat([]byte("\ufeff"), windows, []byte("\r\n")),
		"no last line break":           bytes.TrimSpace(whole),
		"UTF-16":                       must(utf16.Bytes(windows))(t),
	} {
		target := newStore(t)
		if check(t, target.importFile(t, file)); !bytes.Equal(target.export(t), whole) {
			t.Errorf("with %s the data differs", name)
		}
	}
}

// The file is what a release with only the first migration would have written.
func TestAnOlderExportIsMigratedAsItIsImported(t *testing.T) {
	t.Parallel()
	source, target := store{dir: t.TempDir()}, newStore(t)
	b := populate(t, source)
	b.Stop()
	opened := must(db.Open(t.Context(), db.Options{Dir: source.dir}))(t)
	check(t, opened.Write(t.Context(), db.NoBoard, func(tx *db.Tx) error {
		tx.Exec(`DELETE FROM schema_versions WHERE version_id > 1`)
		tx.Exec(`ALTER TABLE loops RENAME COLUMN turns TO run`)
		return nil
	}))
	check(t, opened.Close())
	old := source.export(t)
	if bytes.Contains(old, []byte(`"table":"memories"`)) {
		t.Fatal("exporting migrated the store")
	}

	check(t, target.importFile(t, old))
	found := sendRequests(t, target, b.Now(), b.Owner.Token, "",
		[]goldenRequest{{Route: "GET /v1/search?limit=1&q=lighthouse"}})
	if !bytes.Contains(found[0].Answer[0], []byte("lighthouse migration")) {
		t.Errorf("the search gives %s", found[0].Answer)
	}
}

func TestOperatorCommandsRefuseToDestroyAnything(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, store{dir: t.TempDir()}, 1)
	dir := t.TempDir()
	file := filepath.Join(dir, "copy")
	check(t, os.WriteFile(file, []byte("mine"), 0o600))
	for _, way := range strs("backup", "export") {
		cl.store.assertRefuses(t, "--overwrite", way, file)
		cl.store.assertRefuses(t, "not a plain file", way, dir, "--overwrite")
		cl.store.assertRefuses(t, "part of a board's store", way, filepath.Join(cl.store.dir, db.File), "--overwrite")
		cl.store.assertRefuses(t, "no such file or directory", way, filepath.Join(dir, "absent", "copy"))
		store{dir: dir}.assertRefuses(t, "there is no board", way, file, "--overwrite")
	}
	if left := must(os.ReadDir(dir))(t); len(left) != 1 || string(must(os.ReadFile(file))(t)) != "mine" {
		t.Errorf("the refusals left %v", left)
	}
	store{url: "postgres://db.invalid/"}.assertRefuses(t, "pg_dump", "backup", file, "--overwrite")

	cl.store.mustAdmin(t, "backup", file, "--overwrite")
	cl.store.assertRefuses(t, "already serving", "import", file)
	cl.nodes[0].kill()
	cl.store.assertRefuses(t, "already has a board", "import", file)
}

func TestASchemaFromALaterReleaseIsRefused(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	opened := must(db.Open(t.Context(), db.Options{Dir: s.dir, URL: s.url}))(t)
	check(t, opened.Write(t.Context(), db.NoBoard, func(tx *db.Tx) error {
		tx.Exec(`INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)`)
		return nil
	}))
	check(t, opened.Close())
	s.assertRefuses(t, "from a newer aboard", "export", "-")
	_, err := server.Start(t.Context(), server.Config{Data: s.dir, Database: s.url, Listen: "127.0.0.1:0"})
	assertErrorContains(t, err, "from a newer aboard")
}

func TestADownloadHasAllThatTheAdminMayReadAndNoMore(t *testing.T) {
	t.Parallel()
	b := populate(t, newStore(t))
	// More than a page of each.
	flood(t, client.New(b.URL(), b.scout.Token), 520)
	for i := range 60 {
		b.scout.Do("POST /v1/memory", wire.Remember{Text: fmt.Sprint("fact ", i)}).OK()
	}
	download := command(t, "admin", "download", "-")
	download.Env = append(download.Env, "ABOARD_URL="+b.URL(), "ABOARD_TOKEN="+b.Owner.Token)
	text := string(must(download.Output())(t))

	var types []string
	var messages []int64
	counts := map[string]int{}
	for raw := range strings.Lines(text) {
		var line wire.ExportLine
		check(t, json.Unmarshal([]byte(raw), &line))
		types = append(types, line.Type)
		if counts[line.Type]++; line.Message != nil {
			messages = append(messages, line.Message.Seq)
		}
	}
	order := strings.Join(slices.Compact(types), " ")
	if order != "board actor channel message file memory audit end" {
		t.Errorf("the lines come as: %s", order)
	}
	var want []int64
	owner := client.New(b.URL(), b.Owner.Token)
	readable := must(owner.Channels(t.Context(), true))(t)
	for _, c := range slices.Concat(readable.Channels, readable.Threads, readable.CrewThreads) {
		for _, m := range transcript(t, owner, c.ID) {
			want = append(want, m.Seq)
		}
	}
	assertSeqs(t, "downloaded", messages, slices.Sorted(slices.Values(want)))
	memories := must(client.Do[wire.Memories](t.Context(), owner, client.Request{
		Method: "GET", Path: "/v1/memory?limit=200",
	}))(t)
	if counts[wire.LineMemory] != len(memories.Memories) {
		t.Errorf("%d memories were downloaded, of %d", counts[wire.LineMemory], len(memories.Memories))
	}
	for part, wanted := range map[string]bool{
		"between agents":   true,
		"My own note":      true,
		"first draft":      true,
		"old-hand":         true,
		"board.exported":   true,
		"9007199254740993": true,
		"between bo":       false,
		"@bo+@cook":        false,
		"another board":    false,
		"never mind":       false,
		"whsec_":           false,
	} {
		if strings.Contains(text, part) != wanted {
			t.Errorf("whether the download has %q: %v", part, !wanted)
		}
	}
}
