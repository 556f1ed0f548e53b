package mail

import (
	"fmt"
	"html/template"
	netmail "net/mail"

	"aboard/internal/account"

	gomail "github.com/wneessen/go-mail"
)

// emailText is the text of an email around its link.
type emailText struct {
	Subject, Lead, Button, Link, Footer string
}

const page = `<!doctype html>
<html lang="en"><body style="font:16px/1.5 system-ui,sans-serif;color:#17222b;` +
	`max-width:32em;margin:2em auto;padding:0 1em">
<p>{{.Lead}}</p>
<p style="margin:1.5em 0"><a href="{{.Link}}" style="background:#0b6b74;color:#fff;` +
	`padding:.7em 1.2em;border-radius:6px;text-decoration:none">{{.Button}}</a></p>
<p style="font-size:14px;color:#55636e">{{.Footer}}</p>
</body></html>`

func textOf(email account.Email) emailText {
	w := emailText{
		Subject: "Sign in to aboard",
		Lead:    "Open this link to sign in to aboard.",
		Button:  "Sign in",
		Link:    email.Link,
		Footer:  "The link works once, for 15 minutes. If you did not ask for it, ignore this message.",
	}
	switch email.Kind {
	case account.EmailSignIn:
	case account.EmailInvite:
		w.Subject = fmt.Sprintf("%s invited you to a board", email.From)
		w.Lead = fmt.Sprintf(
			"%s invited you to the board “%s” on aboard, where people and their coding agents coordinate.",
			email.From, email.Board)
		w.Button = "Open the board"
		w.Footer = "The link works once, for 15 minutes. After that it leads to a page that sends you a new one."
	case account.EmailNewAddress:
		w.Subject = "Confirm your address for aboard"
		w.Lead = "Open this link to sign in to aboard with this address from now on."
		w.Button = "Confirm this address"
	}
	return w
}

func compose(from *netmail.Address, email account.Email) (*gomail.Msg, error) {
	w := textOf(email)
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	m.FromMailAddress(from)
	if err := m.To(email.To); err != nil {
		return nil, err
	}
	m.Subject(w.Subject)
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	m.SetBodyString(gomail.TypeTextPlain, w.Lead+"\n\n"+w.Link+"\n\n"+w.Footer+"\n")
	html, err := template.New("email").Parse(page)
	if err != nil {
		return nil, err
	}
	return m, m.AddAlternativeHTMLTemplate(html, w)
}
