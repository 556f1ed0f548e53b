package mail

import (
	"bytes"
	"encoding/base64"
	"io"
	"log/slog"
	"mime"
	"mime/multipart"
	"net"
	netmail "net/mail"
	"net/textproto"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"aboard/internal/account"
)

const link = "https://board.test/signin#code=abc_0123456789abcdefghijklmnopqrstuvwxyzABCD"

// smtpServer is a loopback SMTP server. It answers each RCPT with the next of
// its refusals, and accepts once they have run out. It gives a step in always that answer every time.
type smtpServer struct {
	addr     string
	refusals []string
	always   sync.Map
	tries    atomic.Int32
	calls    atomic.Int32
	greeting atomic.Value
	logins   chan string
	emails   chan []byte
}

func openPostOffice(t *testing.T, refusals ...string) *smtpServer {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	p := &smtpServer{
		addr: listener.Addr().String(), refusals: refusals, logins: make(chan string, 16),
		emails: make(chan []byte, 16),
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(textproto.NewConn(conn))
		}
	}()
	return p
}

func (p *smtpServer) serve(conn *textproto.Conn) {
	defer func() { _ = conn.Close() }()
	p.calls.Add(1)
	ready, _ := p.always.LoadOrStore("connect", "220 ready")
	for answer := ready.(string); conn.PrintfLine("%s", answer) == nil; {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		answer = "250 ok"
		verb, rest, _ := strings.Cut(line, " ")
		if refusal, ok := p.always.Load(verb); ok {
			answer = refusal.(string)
			continue
		}
		switch verb {
		case "EHLO":
			p.greeting.Store(rest)
			answer = "250-hello\r\n250 AUTH PLAIN"
		case "AUTH":
			login, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(rest, "PLAIN "))
			p.logins <- string(login)
			answer = "235 welcome"
		case "RCPT":
			if try := int(p.tries.Add(1)); try <= len(p.refusals) {
				answer = p.refusals[try-1]
			}
		case "DATA":
			_ = conn.PrintfLine("354 go on")
			email, _ := conn.ReadDotBytes()
			p.emails <- email
		case "QUIT":
			answer = "221 bye"
		}
	}
}

func mailer(t *testing.T, address string, log io.Writer) *Mailer {
	c, err := New(address, slog.New(slog.NewTextHandler(log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	c.retryDelays = []time.Duration{0, 0}
	return c
}

func open(t *testing.T, raw []byte) (header netmail.Header, parts []string) {
	message, err := netmail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	_, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	reader := multipart.NewReader(message.Body, params["boundary"])
	for {
		part, err := reader.NextPart()
		if err != nil {
			return message.Header, parts
		}
		text, _ := io.ReadAll(part)
		parts = append(parts, string(text))
	}
}

func TestEveryLetterCarriesItsLinkAsTextAndHTML(t *testing.T) {
	for kind, subject := range map[account.EmailKind]string{
		account.EmailSignIn:     "Sign in to aboard",
		account.EmailInvite:     "ada invited you to a board",
		account.EmailNewAddress: "Confirm your address for aboard",
	} {
		office := openPostOffice(t)
		c := mailer(t, "smtp://me%40example.com:p%2Fss@"+office.addr, t.Output())
		c.Send(account.Email{Kind: kind, To: "grace@example.com", Link: link, From: "ada", Board: "<b>x</b>"})
		header, parts := open(t, <-office.emails)
		c.Close()
		if login := <-office.logins; login != "\x00me@example.com\x00p/ss" {
			t.Errorf("signed in as %q", login)
		}
		if name := office.greeting.Load(); name != "board.test" {
			t.Errorf("greeted as %q", name)
		}
		if header.Get("Subject") != subject || header.Get("To") != "<grace@example.com>" ||
			header.Get("From") != `"aboard" <me@example.com>` {
			t.Errorf("header: %v", header)
		}
		if len(parts) != 2 || !strings.Contains(parts[0], "\n"+link+"\n") ||
			!strings.Contains(parts[1], `href="`+link+`"`) ||
			strings.Contains(parts[1], "<b>") {
			t.Errorf("parts: %q", parts)
		}
	}
}

func TestANameCannotAddAHeader(t *testing.T) {
	office := openPostOffice(t)
	c := mailer(t, "smtp://"+office.addr, t.Output())
	defer c.Close()
	c.Send(account.Email{
		Kind: account.EmailInvite, To: "grace@example.com", Link: link, From: "ada\r\nBcc: eve@example.com",
	})
	if header, _ := open(t, <-office.emails); header.Get("Bcc") != "" {
		t.Errorf("header: %v", header)
	}
}

func TestOnlyAPassingRefusalIsTriedAgain(t *testing.T) {
	for _, test := range []struct {
		refusals  []string
		tries     int32
		delivered bool
	}{
		{[]string{"451 later"}, 2, true},
		{[]string{"451 later", "451 later", "451 later"}, 3, false},
		{[]string{"550 nobody"}, 1, false},
	} {
		office := openPostOffice(t, test.refusals...)
		var log bytes.Buffer
		c := mailer(t, "smtp://"+office.addr, &log)
		err := c.deliver(t.Context(), account.Email{Kind: account.EmailSignIn, To: "grace@example.com", Link: link})
		c.Close()
		if (err == nil) != test.delivered || office.tries.Load() != test.tries {
			t.Errorf("%v: %d tries, error %v", test.refusals, office.tries.Load(), err)
		}
		if strings.Contains(log.String(), "abc_") {
			t.Errorf("the link was logged: %s", &log)
		}
	}
}

func TestAPermanentRefusalAtAnyStepIsFinal(t *testing.T) {
	for _, test := range []struct {
		step, answer, reason string
		calls                int32
	}{
		{"connect", "554 go away", "refused it, with code 554", 1},
		{"connect", "421 busy", "refused it, with code 421", 3},
		{"AUTH", "535 5.7.8 wrong password", "refused the login, with code 535", 1},
		{"AUTH", "534 use an app password", "refused the login, with code 534", 1},
		{"AUTH", "454 later", "with code 454", 3},
		{"MAIL", "553 not your address", "with code 553", 1},
		{"DATA", "554 spam", "with code 554", 1},
	} {
		office := openPostOffice(t)
		office.always.Store(test.step, test.answer)
		c := mailer(t, "smtp://me:pw@"+office.addr, t.Output())
		err := c.deliver(t.Context(), account.Email{Kind: account.EmailSignIn, To: "grace@example.com", Link: link})
		c.Close()
		if office.calls.Load() != test.calls || !strings.Contains(reason(err), test.reason) {
			t.Errorf("%s: %d connections, %q, error %v", test.answer, office.calls.Load(), reason(err), err)
		}
	}
}

func TestTheGreetingIsAFullNameOrAnAddressLiteral(t *testing.T) {
	for _, test := range [][3]string{
		{"https://board.test:8443/signin", "box", "board.test"},
		{"https://board.test./signin", "box", "board.test"},
		{"http://192.0.2.7:7420/", "box", "[192.0.2.7]"},
		{"http://[2001:db8::7]/", "box", "[IPv6:2001:db8::7]"},
		{"http://127.0.0.1:7420/", "box.example.test", "box.example.test"},
		{"http://board/", "box", "[127.0.0.1]"},
		{"http://localhost/", "localhost.localdomain", "[127.0.0.1]"},
		{"", "Ada's laptop.home", "[127.0.0.1]"},
	} {
		if got := greeting(test[0], test[1]); got != test[2] {
			t.Errorf("%q: got %s", test, got)
		}
	}
}

func TestAnAddressSetsPortTLSAndSender(t *testing.T) {
	for address, want := range map[string]string{
		"smtp://mail.test?from=a@b.test":              `mail.test:587 TLSMandatory "aboard" <a@b.test>`,
		" SMTPS://me@b.test:pw@mail.test/ ":           `mail.test:465 TLSMandatory "aboard" <me@b.test>`,
		"smtp://relay?tls=off&from=Crew+<a@b.test>":   `relay:25 NoTLS "Crew" <a@b.test>`,
		"smtp://localhost:1025":                       `localhost:1025 NoTLS "aboard" <aboard@localhost>`,
		"smtp://key:pw@mail.test:2525?from=a@b.test":  `mail.test:2525 TLSMandatory "aboard" <a@b.test>`,
		"smtp://localhost.test:25?from=aboard@b.test": `localhost.test:25 TLSMandatory "aboard" <aboard@b.test>`,
	} {
		r, err := parseRelay(address)
		if err != nil {
			t.Fatalf("%s: %v", address, err)
		}
		client, _ := r.client("board.test")
		if got := client.ServerAddr() + " " + client.TLSPolicy() + " " + r.from.String(); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestABadAddressIsExplainedWithoutItsPassword(t *testing.T) {
	for address, want := range map[string]string{
		"mail.test:587":                                 "must look like",
		"https://me:hunter2@mail.test":                  "must look like",
		"smtp://me:hunter2/x@mail.test":                 "percent-encoded",
		"smtp://me:hunter2@mail.test":                   "needs a sender",
		"smtp://me:hunter2@mail.test?form=a@b.test":     "from and tls",
		"smtp://a@b.test:hunter2@mail.test?tls=perhaps": "can only be off",
		"smtp://a@b.test:hunter2@mail.test:99999":       "port",
	} {
		_, err := parseRelay(address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
