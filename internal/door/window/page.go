package window

import (
	"cmp"
	"context"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/wire"
)

// boardCookie names the board that a person on several last used.
const boardCookie = "aboard_board"

// headerPart is sent by a page that is already open, to say how much it needs.
const headerPart = "X-Aboard-Part"

const (
	// partFrame is only the layout around a view.
	partFrame = "frame"
	// partLive is a view without the parts that update themselves, such as a transcript.
	partLive = "live"
)

// page is one view.
type page struct {
	path     string
	title    string
	template string
	// load gives the template its Data. It may be nil.
	load func(context.Context, *pageContext) (any, error)
	// live makes the browser refetch the page on every event. Other pages ignore message, status and presence events.
	live bool
	// long marks a page that can hold megabytes of text.
	long bool
	// admin restricts the page to admins, and tab lists it among the admin tabs.
	admin, tab bool
}

// pageContext is one request for a page. It is also the data of the page's template.
type pageContext struct {
	*frame
	services *door.Services
	caller   board.Caller
	request  *http.Request

	Title string
	Data  any
	// Key changes when the same URL starts to show something else, as when a channel is created.
	Key  string
	Part string
	Live bool
	Tabs []link
	Main template.HTML
}

type link struct{ Path, Name string }

// redirect is a path that a loader returns in place of data, to redirect there.
type redirect string

// Query gives a parameter of the page's address.
func (v *pageContext) Query(name string) string {
	return strings.TrimSpace(v.request.URL.Query().Get(name))
}

// At reports whether the page is at a path, or under it.
func (v *pageContext) At(path string) bool {
	return strings.HasPrefix(v.request.URL.Path+"/", path+"/")
}

// With gives the page's address with one parameter changed.
func (v *pageContext) With(name, value string) string {
	query := v.request.URL.Query()
	query.Set(name, value)
	return v.request.URL.Path + "?" + query.Encode()
}

// URL is the board's public address.
func (v *pageContext) URL() string { return v.services.Core.URL }

// authenticate returns a caller whose reads mark nothing as seen. A hidden tab may fetch a page, so the script reports
// what has been seen.
func (win *window) authenticate(r *http.Request) (board.Caller, error) {
	credentials := account.Credentials{
		Credential: door.Session(r),
		Board:      cmp.Or(r.URL.Query().Get("board"), r.Header.Get(wire.HeaderBoard)),
		Actor:      r.Header.Get(wire.HeaderActor),
		SinceOff:   true,
	}
	if last, err := r.Cookie(boardCookie); err == nil && credentials.Board == "" {
		preferred := credentials
		preferred.Board = last.Value
		if caller, err := win.person(r.Context(), preferred); err == nil {
			return caller, nil
		}
	}
	return win.person(r.Context(), credentials)
}

func (win *window) person(ctx context.Context, credentials account.Credentials) (board.Caller, error) {
	caller, err := win.services.Authenticate(ctx, credentials)
	if err == nil && !caller.Human() {
		err = fault.New(fault.Unauthorized, "The window is for people. Sign in.")
	}
	return caller, err
}

func (win *window) serve(p page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v, err := win.newPageContext(r, p)
		if fault.Is(err, fault.Unauthorized) {
			to := "/signin"
			if r.URL.RequestURI() != "/" {
				to += "?next=" + url.QueryEscape(r.URL.RequestURI())
			}
			http.Redirect(w, r, to, http.StatusSeeOther)
			return
		}
		if err != nil {
			problem := displayProblem(door.PrepareProblem(w, r, err))
			win.write(w, r, problem.Status, "shut", problem)
			return
		}
		if v.Part == partFrame {
			win.write(w, r, http.StatusOK, "document", v)
			return
		}

		status, name := http.StatusOK, p.template
		v.Data, err = p.data(r.Context(), v)
		if err != nil {
			problem := displayProblem(door.PrepareProblem(w, r, err))
			status, name, v.Data, v.Title = problem.Status, "problem", problem, problem.Title
		} else if to, ok := v.Data.(redirect); ok {
			http.Redirect(w, r, v.withBoardParam(string(to)), http.StatusSeeOther)
			return
		}
		win.writeDocument(w, r, status, name, v)
	}
}

// displayProblem gives an error a plain title, and drops the advice that is meant for programs.
func displayProblem(problem *fault.Problem) *fault.Problem {
	plain := *problem
	switch {
	case plain.Status == http.StatusNotFound:
		what, _, _ := strings.Cut(plain.Detail, ". ")
		plain.Title, plain.Detail = "Not found", strings.TrimSuffix(what, ".")+"."
	case plain.Status == http.StatusForbidden:
		plain.Title = "Not allowed"
	case plain.Status == http.StatusTooManyRequests || plain.Status >= http.StatusInternalServerError:
		plain.Title = "Try again in a moment"
	default:
		plain.Title = "That cannot be opened"
	}
	return &plain
}

func (win *window) newPageContext(r *http.Request, p page) (*pageContext, error) {
	caller, err := win.authenticate(r)
	if err != nil {
		return nil, err
	}
	items := input.DefaultPage
	if p.long && r.Header.Get(headerPart) != partFrame {
		items = input.MaxPage
	}
	if err := door.Reserve(r, caller.ActorID, items); err != nil {
		return nil, err
	}
	frame, err := loadFrame(r.Context(), win.services, caller, r.PathValue("channel"))
	return &pageContext{
		frame: frame, services: win.services, caller: caller, request: r,
		Title: p.title, Part: r.Header.Get(headerPart), Live: p.live, Tabs: win.tabs,
	}, err
}

func (p page) data(ctx context.Context, v *pageContext) (any, error) {
	switch {
	case p.admin && !v.Admin:
		return nil, fault.New(fault.Forbidden, "This page is for the board's admins.")
	case p.load == nil:
		return v, nil
	}
	return p.load(ctx, v)
}

// withBoardParam adds the board's id to a redirect's path, if the person is on several boards.
func (v *pageContext) withBoardParam(path string) string {
	if len(v.Boards) < 2 {
		return path
	}
	if strings.Contains(path, "?") {
		return path + "&board=" + v.Board.ID
	}
	return path + "?board=" + v.Board.ID
}

// unknown answers a browser with a page, and a program with a problem.
func (win *window) unknown(w http.ResponseWriter, r *http.Request) {
	missing := fault.New(fault.NotFound,
		"Nothing is at this address. The API is under /v1, and /openapi.json describes it.")
	if r.Method != http.MethodGet || door.Session(r) == "" {
		door.WriteProblem(w, r, missing)
		return
	}
	win.serve(page{load: func(context.Context, *pageContext) (any, error) { return nil, missing }})(w, r)
}
