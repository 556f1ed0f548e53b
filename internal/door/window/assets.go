package window

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed static
var staticFiles embed.FS

// assets serves the scripts and styles under a path that changes with their content, so that a browser can cache them
// forever and never mixes two releases.
type assets struct {
	version string
	names   []string
}

// The system's MIME table is unreliable: on Windows it often maps .js to text/plain.
var contentTypes = map[string]string{
	".js":  "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml",
	".png": "image/png",

	".webmanifest": "application/manifest+json",
}

// loadAssets reads only embedded files, which cannot fail.
func loadAssets() *assets {
	a := &assets{}
	sum := sha256.New()
	_ = fs.WalkDir(staticFiles, "static", func(name string, _ fs.DirEntry, _ error) error {
		if content, err := staticFiles.ReadFile(name); err == nil {
			sum.Write(content)
			a.names = append(a.names, strings.TrimPrefix(name, "static/"))
		}
		return nil
	})
	a.version = hex.EncodeToString(sum.Sum(nil)[:6])
	return a
}

func (a *assets) path(name string) string { return "/static/" + a.version + "/" + name }

// under gives the paths of the files in a folder.
func (a *assets) under(folder string) []string {
	var paths []string
	for _, name := range a.names {
		if path.Dir(name) == folder {
			paths = append(paths, a.path(name))
		}
	}
	return paths
}

func (a *assets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	content, err := staticFiles.ReadFile("static/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// While nodes are being upgraded, one may be asked for another's version.
	if r.PathValue("version") == a.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content) //nolint:gosec // The content is one of the embedded files.
}
