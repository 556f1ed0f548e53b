package door

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

// SessionCookie carries a person's sign-in session in a browser.
const SessionCookie = "aboard_session"

// Bearer is the credential in the Authorization header, or "".
func Bearer(r *http.Request) string {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(credential)
}

// Session is the credential in the cookie, or "".
func Session(r *http.Request) string {
	cookie, err := r.Cookie(sessionCookieName(r))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// portCookieName is the session cookie's name with the port appended. A browser shares cookies among
// the ports of a host, so this name is used when the usual cookie may belong to another board.
func portCookieName(r *http.Request) string {
	return SessionCookie + "_" + (&url.URL{Host: r.Host}).Port()
}

// sessionCookieName is the name under which a request has this board's cookie, if it has it.
func sessionCookieName(r *http.Request) string {
	if len(r.CookiesNamed(portCookieName(r))) > 0 {
		return portCookieName(r)
	}
	return SessionCookie
}

// SetSession signs a browser in by setting the session cookie, which expires after life.
func SetSession(w http.ResponseWriter, r *http.Request, session string, life time.Duration) {
	name := SessionCookie
	if Session(r) != "" {
		name = portCookieName(r)
	}
	setCookie(w, r, name, session, life)
}

func setCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	//nolint:gosec // Always setting Secure would break a board that is served over plain HTTP.
	http.SetCookie(w, &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     "/",
		MaxAge:   int(life.Seconds()),
		HttpOnly: true,
		Secure:   Secure(r),
		SameSite: http.SameSiteLaxMode,
	})
}

// ClearSession deletes the session cookie.
func ClearSession(w http.ResponseWriter, r *http.Request) {
	setCookie(w, r, sessionCookieName(r), "", -time.Second)
}

// Secure reports whether people reach the server over TLS, its own or a proxy's.
func Secure(r *http.Request) bool {
	return r.TLS != nil || stateOf(r.Context()).middleware.URL.Scheme == "https"
}
