package account

// EmailKind says why a link is sent.
type EmailKind int

// The kinds of email.
const (
	EmailSignIn EmailKind = iota
	EmailInvite
	EmailNewAddress
)

// Email is a link on its way to a person.
type Email struct {
	Kind  EmailKind
	To    string
	Link  string
	Board string // the board's name, if there is a board yet
	From  string // the handle of who invited them

	report func(state, problem string)
}

// Report is how a sender says what became of an email: one of wire's invitation states, and for a failure, why.
// Admins are shown the reason, so it must not hold the link or a password.
func (e Email) Report(state, problem string) {
	if e.report != nil {
		e.report(state, problem)
	}
}
