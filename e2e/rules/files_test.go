package rules

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"aboard/internal/server"
	"aboard/internal/wire"
)

// partSize is where the board divides a file.
const partSize = 128 << 10

func tryUpload(c *Caller, name string, data any) *Response {
	return c.Do("POST /v1/files?name="+url.QueryEscape(name), data)
}

func upload(c *Caller, name string, data any) wire.File {
	return as[wire.OneFile](tryUpload(c, name, data).Is(201)).File
}

// attach uploads a file and posts it.
func attach(c *Caller, channel, name string, data any) (id string, seq int64) {
	id = upload(c, name, data).ID
	return id, c.Post(channel, M{"body": "here it is", "files": []string{id}}).Message.Seq
}

func download(c *Caller, id string) *Response { return c.Get("/v1/files/%s", id) }

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func utf16(text string) []byte {
	data, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	return data
}

func TestAFileComesBackByteForByte(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	contents := [][]byte{
		noise(10 << 20), noise(2 * partSize), []byte("\ufeff--- a\r\n+++ b\r\n caf\xe9"), utf16("log"), []byte("x"),
	}
	var files []wire.File
	for i, data := range contents {
		files = append(files, upload(scout, fmt.Sprintf(`C:\tmp/naïve "%d".bin`, i), data))
	}
	equal(t, "a file", files[1],
		wire.File{ID: files[1].ID, Name: `naïve "1".bin`, Size: 2 * partSize, Type: "application/octet-stream"})
	ids := collect(files, func(f wire.File) string { return strings.ToUpper(f.ID) })
	posted := scout.Post("shop", M{"body": "@pilot see these", "files": ids})
	b.Restart()
	equal(t, "the message's files", posted.Message.Files, files)
	equal(t, "the word's files", pilot.Inbox().Items[0].Files, files)
	for i, f := range files {
		assert(t, bytes.Equal(download(pilot, f.ID).OK().Body, contents[i]), "file %d has changed", i)
	}
}

func TestAFileIsForExactlyThoseWhoCanReadItsMessage(t *testing.T) {
	b := start(t)
	scout, pilot, bo := b.Agent("scout"), b.Agent("pilot"), b.Invite("bo", "member")
	id := upload(scout, "plan.txt", "the surprise party").ID
	download(scout, id).OK()
	download(bo, id).Refused(404, "not_found")
	pilot.Try("shop", M{"body": "mine", "files": []string{id}}).Refused(422, "invalid")

	seq := scout.Post("@bo", M{"files": []string{id}}).Message.Seq
	download(bo, id).OK()
	for _, other := range []*Caller{pilot, b.Owner, b.Another("cy").Owner} {
		download(other, id).Refused(404, "not_found")
	}
	download(scout.Scoped("read", "post"), id).Refused(403, "missing_scope")
	scout.Try("shop", M{"body": "again", "files": []string{id}}).Refused(422, "invalid")
	omits(t, "the owner's export", string(b.Owner.Get("/v1/export").Body), id)

	equal(t, "the deleted message's files", scout.Delete(seq).Message.Files, nil)
	download(bo, id).Refused(404, "not_found")
}

func TestNoFileIsServedAsSomethingThatABrowserWouldRun(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	const plain = "text/plain; charset=utf-8"
	for data, want := range map[string]string{
		"<!doctype html><script>alert(1)</script>":           plain,
		`<?xml version="1.0"?><svg onload="alert(1)"/>`:      plain,
		"BM is how this log starts \x1b[31m\x01":             plain,
		"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n":                      "application/octet-stream",
		"\x89PNG\r\n\x1a\n\x00\x00<script>alert(1)</script>": "image/png",
	} {
		id, _ := attach(scout.With("Content-Type", "text/html"), "shop", "page\u202egnp.html", data)
		got := download(b.Owner, id).OK().Header
		equal(t, data, []string{
			got.Get("Content-Type"), got.Get("X-Content-Type-Options"), got.Get("Content-Disposition"),
			got.Get("Content-Security-Policy"),
		}, []string{want, "nosniff", "attachment; filename=pagegnp.html", "default-src 'none'; sandbox"})
	}
	cookie := b.Bearer("").With("Cookie", "aboard_session="+b.Owner.Token)
	tryUpload(cookie.With("Content-Type", "text/plain"), "a.txt", "from a form").Refused(400, "bad_request")
	id := upload(cookie.With("Content-Type", "application/octet-stream"), "a.txt", "from the window").ID
	cookie.Get("/v1/files/%s?board=%s", id, b.ID).OK()
}

func TestALogIsTextInAnyEightBitEncodingAndAPDFIsNot(t *testing.T) {
	scout := start(t).Agent("scout")
	const log = "\x1b]0;make\a caf\xe9 d\xe9marr\xe9 \xe0 midi\b\n"
	equal(t, "the log's type", upload(scout, "a.log", log).Type, "text/plain; charset=utf-8")
	tryUpload(scout, "a.log", log+"ghp_"+strings.Repeat("a1B2", 9)).Refused(422, "looks_like_secret")
	pdf := "%PDF-1.4\n%\xc7\xec\x8f\xa2\n" + strings.Repeat("1 0 obj <<>> endobj\n", 40) + string(noise(4<<10))
	equal(t, "the PDF's type", upload(scout, "a.pdf", pdf).Type, "application/pdf")
}

func TestEveryRefusalOfALongDiffAdvisesAFile(t *testing.T) {
	b := start(t)
	scout, diff := b.Agent("scout"), strings.Repeat("+ one line\n", 1000)
	for what, refusal := range map[string]*Response{
		"a post": scout.Try("shop", diff),
		"a fact": scout.Do("POST /v1/memory", M{"text": diff}),
		"a page": scout.Do("POST /v1/memory", M{"text": diff, "title": "The diff"}),
	} {
		contains(t, what, refusal.Refused(422, "invalid").Detail, "--file PATH")
	}
}

func TestABadUploadIsRefusedAndTakesNoRoom(t *testing.T) {
	b := start(t, func(c *server.Config) { c.FileQuota = 11 })
	scout := b.Agent("scout")
	token := "ghp_" + strings.Repeat("a1B2", 9)
	tryUpload(scout, "", "text").Refused(422, "invalid")
	tryUpload(scout, "logs/..", "text").Refused(422, "invalid")
	tryUpload(scout, "a.txt", "").Refused(422, "invalid")
	tryUpload(scout, "a.bin", noise(10<<20+1)).Refused(413, "too_large")
	tryUpload(scout.With("Content-Type", "multipart/form-data; boundary=x"), "a.txt", "--x").Refused(400, "bad_request")
	across := strings.Repeat("\n", 20*partSize-10) + token
	for _, data := range []any{token, across, utf16(across[15*partSize:])} {
		omits(t, "the refusal", tryUpload(scout, "a.log", data).Refused(422, "looks_like_secret").Detail, token)
	}
	scout.Do("POST /v1/files?name=a.log&allowSecret=true", token).Is(201)

	// One upload has no length and is too long, and one is cut off.
	for want, body := range map[int]string{
		413: fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", 10<<20+1, noise(10<<20+1)),
		400: fmt.Sprintf("%x\r\n%s", 4<<20, noise(3<<20)),
	} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(b.URL(), "http://"))
		equal(t, "dialling", err, nil)
		defer conn.Close()
		_, _ = io.WriteString(conn, "POST /v1/files?name=a HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "+
			scout.Token+"\r\nTransfer-Encoding: chunked\r\n\r\n"+body)
		_ = conn.(*net.TCPConn).CloseWrite()
		answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
		equal(t, "reading", err, nil)
		_ = answer.Body.Close()
		assert(t, answer.StatusCode == want || want == 400 && answer.StatusCode > 400, "got %s", answer.Status)
	}
	upload(scout, "fits.bin", noise(10<<20))
}

func TestABoardHasAQuotaThatDeletionFrees(t *testing.T) {
	b := start(t, func(c *server.Config) { c.FileQuota = 1 })
	scout := b.Agent("scout")
	_, seq := attach(scout, "shop", "one.bin", noise(700<<10))
	contains(t, "the refusal", tryUpload(b.Owner, "two.bin", noise(400<<10)).Refused(409, "conflict").Detail, "1 MiB")
	upload(b.Another("cy").Owner, "theirs.bin", noise(1<<20))
	scout.Delete(seq)
	upload(b.Owner, "two.bin", noise(1<<20))
}

func TestAPostTakesFiveFilesThatWereUploadedWithinADay(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	var ids []string
	for range 100 {
		ids = append(ids, upload(scout, "a.txt", "text").ID)
	}
	tryUpload(scout, "a.txt", "text").Refused(409, "conflict")
	unchanged(t, b, func() {
		for _, files := range [][]string{ids[:6], {ids[0], unknownID}, {"fix.diff"}} {
			scout.Try("new-channel", M{"body": "see", "files": files}).Refused(422, "invalid")
		}
	})
	once := scout.With("Idempotency-Key", "k")
	first := once.Post("shop", M{"body": "see", "files": ids[:5]}).Message
	equal(t, "a repeat", once.Post("shop", M{"body": "see", "files": ids[:5]}).Message, first)

	b.Advance(24 * time.Hour)
	scout.Try("shop", M{"body": "see", "files": ids[5:6]}).Refused(422, "invalid")
	download(scout, ids[5]).Refused(404, "not_found")
	download(scout, ids[0]).OK()
	contains(t, "the advice for a long message",
		scout.Try("shop", strings.Repeat("x", 10_000)).Refused(422, "invalid").Detail, "--file")
}

func TestARedactionMasksTextFiles(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	const leak = "marmalade-and-quince-7"
	long := strings.Repeat("\n", partSize-5) + leak + strings.Repeat("caf\xe9 "+leak+"\n", 9000)
	across, _ := attach(scout, "shop", "a.log", long)
	wide, _ := attach(scout, "shop", "b.log", utf16("the key is "+leak))
	_, named := attach(scout, "shop", leak+".bin", noise(100))
	others, _ := attach(pilot, "shop", "c.log", leak)
	unposted := upload(pilot, "d.log", leak).ID

	redact := func(c *Caller) []int {
		counts := as[wire.Redacted](c.Do("POST /v1/redactions", M{"text": leak}))
		return []int{counts.Files, counts.Remaining}
	}
	equalList(t, "files masked and remaining", redact(scout), 3, 1)
	masked := strings.ReplaceAll(long, leak, "[redacted]")
	assert(t, string(download(pilot, across).OK().Body) == masked, "the long file is not masked as expected")
	equal(t, "the UTF-16 file", download(pilot, wide).Body, utf16("the key is [redacted]"))
	equal(t, "the name", pilot.Message(named).Message.Files[0].Name, "[redacted].bin")
	equal(t, "another's file", string(download(pilot, others).Body), leak)

	equalList(t, "what an admin is told", redact(b.Owner), 1, 0)
	equal(t, "the file that only its uploader can read", string(download(pilot, unposted).Body), "[redacted]")
}

func TestARedactionFindsTheOnlyCopyWhereverThePartsDivideIt(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	const leak = "marmalade-and-quince-7"
	for _, before := range []int{1, len(leak) - 1} {
		attach(scout, "shop", "narrow.log", strings.Repeat("\n", 2*partSize-before)+leak)
		attach(scout, "shop", "wide.log", utf16(strings.Repeat("\n", partSize-1-before)+leak))
	}
	equal(t, "files masked", as[wire.Redacted](scout.Do("POST /v1/redactions", M{"text": leak})).Files, 4)
}

func TestAnExportHasTheBytesOfPostedFiles(t *testing.T) {
	b := start(t)
	scout, want := b.Agent("scout"), map[string][]byte{}
	upload(scout, "unposted", "text")
	for _, size := range []int{2*partSize + 1, partSize, 1} {
		id, _ := attach(scout, "shop", "a.bin", noise(size))
		want[id] = noise(size)
	}
	got := map[string][]byte{}
	for text := range bytes.Lines(b.Owner.Get("/v1/export").OK().Body) {
		var line wire.ExportLine
		equal(t, "decoding", json.Unmarshal(text, &line), nil)
		if part := line.File; part != nil {
			equal(t, "the offset", part.Offset, int64(len(got[part.ID])))
			got[part.ID] = append(got[part.ID], part.Data...)
		}
	}
	assert(t, text(got) == text(want), "the export has %d files, or other bytes", len(got))
}
