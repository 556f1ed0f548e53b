package window_test

import (
	"bytes"
	"fmt"
	"image/png"
	"path"
	"regexp"
	"testing"

	"aboard/internal/boardtest"
)

func TestTheManifestAndItsIconsNeedNoSignIn(t *testing.T) {
	t.Parallel()
	stranger := boardtest.Start(t).Bearer("")
	link := regexp.MustCompile(`rel="manifest" href="(.*?)"`).FindSubmatch(stranger.Get("/signin").OK().Body)
	if link == nil {
		t.Fatal("the page names no manifest")
	}
	answer := stranger.Get("%s", link[1]).OK()
	icons := boardtest.As[struct{ Icons []struct{ Src, Sizes string } }](answer).Icons
	if kind := answer.Header.Get("Content-Type"); kind != "application/manifest+json" || len(icons) == 0 {
		t.Fatalf("the manifest is %s, with %d icons", kind, len(icons))
	}
	for _, icon := range icons {
		file := stranger.Get("%s/%s", path.Dir(string(link[1])), icon.Src).OK()
		picture, err := png.DecodeConfig(bytes.NewReader(file.Body))
		if size := fmt.Sprintf("%dx%d", picture.Width, picture.Height); err != nil || size != icon.Sizes {
			t.Errorf("%s is %s, %v", icon.Src, size, err)
		}
	}
}
