package mcp_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestATextFileIsReadInBoundedParts(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("scout")
	s := connect(t, b, agent)
	send := func(data string) string {
		id := boardtest.As[wire.OneFile](agent.Do("POST /v1/files?name=a.log", data)).File.ID
		s.text("post", M{"channel": "shop", "body": "see", "files": id})
		return use[wire.Page](s, "read", M{"channel": "shop", "limit": 1}).Messages[0].Files[0].ID
	}
	type hinted struct {
		wire.FileText
		Hint string `json:"hint"`
	}
	text := strings.Repeat("a line of 日本語\r\n", 8000) + "a" + strings.Repeat("🚢", 12_000)
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, data := range []string{text, wide} {
		id, whole := send(data), ""
		for part := (hinted{}); whole == "" || part.Next != 0; whole += part.Text {
			part = use[hinted](s, "read", M{"file": id, "offset": part.Next})
			if len(part.Text) > 16_000 || part.From != "scout" {
				t.Fatalf("a part has %d bytes, from %q", len(part.Text), part.From)
			}
		}
		if whole != text {
			t.Errorf("the parts have %d bytes, and differ from the %d that were sent", len(whole), len(text))
		}
		s.refused("read", M{"file": id, "offset": len(data)}, fault.Invalid)
	}
	s.refused("read", M{"file": send("\x89PNG\r\n\x1a\n\x00")}, fault.Invalid)
	s.refused("read", M{"file": "/etc/hostname"}, fault.NotFound)
	s.refused("post", M{"channel": "shop", "body": "see", "files": "/etc/hostname"}, fault.Invalid)
}

func TestReadGivesWhatFollowsOrSurroundsAMessage(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	var seqs []int64
	for i := range 9 {
		seqs = append(seqs, b.Owner.Post("shop", fmt.Sprint(i)).Message.Seq)
	}
	for position, want := range map[string]string{"before": "123", "around": "345", "after": "567"} {
		var got []string
		for _, m := range use[wire.Page](s, "read", M{"channel": "shop", position: seqs[4], "limit": 3}).Messages {
			got = append(got, *m.Body)
		}
		if strings.Join(got, "") != want {
			t.Errorf("%s gives %s, want %s", position, got, want)
		}
	}
	s.refused("read", M{"channel": "shop", "before": seqs[4], "after": seqs[1]}, fault.Invalid)
}
