package cli

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

// scan reads a QR code, given as rows in which 1 is dark, with another library than the one that made it.
func scan(t *testing.T, rows []string) string {
	t.Helper()
	const scale = 4
	picture, err := gozxing.NewBitMatrix(scale*len(rows[0]), scale*len(rows))
	if err != nil {
		t.Fatal(err)
	}
	for y, row := range rows {
		for x, square := range row {
			if square == '1' {
				_ = picture.SetRegion(scale*x, scale*y, scale, scale)
			}
		}
	}
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	if err != nil {
		t.Fatal(err)
	}
	// Told that the picture is only a code, it does not search it as it would a photograph.
	hints := map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true}
	result, err := qrcode.NewQRCodeReader().Decode(bitmap, hints)
	if err != nil {
		t.Fatal(err)
	}
	return result.GetText()
}

func TestTheCodeInATerminalSignsTheOwnerIn(t *testing.T) {
	b := boardtest.Start(t)
	var out, warnings strings.Builder
	root := Root()
	root.SetOut(&out)
	root.SetErr(&warnings)
	root.SetArgs([]string{"admin", "link", "--qr", "--data", b.Config().Data, "--database", b.Config().Database})
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(regexp.MustCompile("\x1b.*?m").ReplaceAllString(strings.TrimSpace(out.String()), ""), "\n")
	var rows []string
	for _, line := range lines[1:] {
		rows = append(rows, strings.NewReplacer("▀", "1", "█", "1").Replace(strings.ReplaceAll(line, "▄", " ")),
			strings.NewReplacer("▄", "1", "█", "1").Replace(strings.ReplaceAll(line, "▀", " ")))
	}
	link := scan(t, rows)
	if who := b.Redeem(boardtest.Code(link)).Whoami().Actor.Handle; link != lines[0] || who != "ada" {
		t.Errorf("the code gave %s, which signed in %s", link, who)
	}
	if !strings.Contains(warnings.String(), "own machine only") {
		t.Errorf("it warned %q of a link to %s", warnings.String(), b.URL())
	}
}

func TestTheCodeOfTheWindowSignsItsPersonInOnceAndIsNotKept(t *testing.T) {
	b := boardtest.Start(t)
	grace := b.Invite("grace", "member")
	ask := func() wire.SignInLink { return boardtest.As[wire.SignInLink](grace.Do("POST /v1/auth/link", nil).OK()) }
	refused := func(link string) {
		t.Helper()
		b.Bearer("").Do("POST /v1/auth/verify", boardtest.M{"code": boardtest.Code(link)}).Is(http.StatusUnauthorized)
	}

	answer := grace.Do("POST /v1/auth/link", nil).OK()
	link := scan(t, boardtest.As[wire.SignInLink](answer).QR)
	if who := b.Redeem(boardtest.Code(link)).Whoami().Actor.Handle; who != "grace" {
		t.Errorf("it signed in %s", who)
	}
	refused(link)
	if answer.Header.Get("Cache-Control") != "no-store" || strings.Contains(b.Log()+b.Console(), boardtest.Code(link)) {
		t.Error("the link can be cached, or was logged")
	}

	ended := ask()
	grace.Do("POST /v1/auth/logout-others", nil).OK()
	refused(ended.Link)

	late := ask()
	b.Advance(late.ExpiresAt.Sub(b.Now()))
	refused(late.Link)
	if life := ask().ExpiresAt.Sub(b.Now()); life > 15*time.Minute {
		t.Errorf("a link lasts %s", life)
	}
}
