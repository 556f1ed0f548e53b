// Package window is the web interface. It renders pages on the server and only
// reads: its scripts write through the /v1 routes, as any client does.
//
// A page is a [page] in the list below, a template, and a function that loads
// what the template shows. Its forms name their routes in the markup; see
// static/js/forms.js.
package window

import (
	"embed"
	"html/template"
	"net/http"
	"slices"

	"aboard/internal/door"
)

//go:embed templates
var templateFiles embed.FS

// policy lets a page use nothing but the server's own files, and nothing inline.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// pages lists every view. The admin tabs come in this order.
func pages() []page {
	return slices.Concat(
		messagePages(), workPages(), crewPages(), memoryPages(), adminPages(), webhookPages(), auditPages())
}

// Options describes the server around the window.
type Options struct {
	// Mail is whether sign-in links go out by email rather than to the console.
	Mail bool
}

type window struct {
	services  *door.Services
	options   Options
	assets    *assets
	templates *template.Template
	tabs      []link
}

// New returns the handler of every path that no other door has.
func New(services *door.Services, options Options) http.Handler {
	assets := loadAssets()
	templates := template.Must(template.New("").Funcs(functions(assets)).ParseFS(templateFiles, "templates/*.html"))
	win := &window{services: services, options: options, assets: assets, templates: templates}

	mux := http.NewServeMux()
	for _, p := range pages() {
		mux.Handle("GET "+p.path, win.serve(p))
		if p.tab {
			win.tabs = append(win.tabs, link{Path: p.path, Name: p.title})
		}
	}
	mux.Handle("GET /static/{version}/{file...}", assets)
	mux.HandleFunc("GET /favicon.ico", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, assets.path("icon.svg"), http.StatusFound)
	})
	mux.HandleFunc("GET /signin", win.signIn)
	mux.HandleFunc("GET /part/messages/{channel}", win.messages)
	mux.HandleFunc("GET /part/quote/{message}", win.quote)
	mux.HandleFunc("GET /part/file/{id}", win.fileText)
	mux.HandleFunc("POST /part/view", win.view)
	mux.HandleFunc("/", win.unknown)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

func (win *window) signIn(w http.ResponseWriter, r *http.Request) {
	// A link leads to the board that it was made for, whichever was used last.
	//nolint:gosec // It only removes a cookie.
	http.SetCookie(w, &http.Cookie{Name: boardCookie, Path: "/", MaxAge: -1})
	win.write(w, r, http.StatusOK, "signin", win.options)
}
