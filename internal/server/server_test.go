package server_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/server"
	"aboard/internal/wire"
)

func start(t *testing.T, config server.Config) (running *server.Server, console string) {
	t.Helper()
	var printed strings.Builder
	config.Console, config.Listen = &printed, "127.0.0.1:0"
	running, err := server.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { running.Close() })
	return running, printed.String()
}

func get(t *testing.T, client *http.Client, url string) string {
	t.Helper()
	answer, err := client.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode != http.StatusOK {
		t.Fatalf("%s answered %s %s, %v", url, answer.Status, body, err)
	}
	return string(body)
}

func TestAStartThatFailsSaysWhyAndKeepsTheKeyForTheNext(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	data := t.TempDir()
	for says, spoil := range map[string]func(*server.Config){
		"--listen":         func(c *server.Config) { c.Listen = taken.Addr().String() },
		"--metrics-listen": func(c *server.Config) { c.MetricsListen = taken.Addr().String() },
		"--url":            func(c *server.Config) { c.URL = "board.example" },
		"no path":          func(c *server.Config) { c.URL = "https://example.test/board" },
		"--trusted-proxy":  func(c *server.Config) { c.TrustedProxies = []string{"nginx"} },
		"--webhook-allow":  func(c *server.Config) { c.WebhookAllow = []string{"10.0.0.0/33"} },
		"--rate-limit":     func(c *server.Config) { c.RateLimit = -1 },
		"go together":      func(c *server.Config) { c.TLSKey = "key.pem" },
		"absent.pem":       func(c *server.Config) { c.TLSCert, c.TLSKey = "absent.pem", "absent.pem" },
		"ada-lovelace":     func(c *server.Config) { c.Handle = "Ada Lovelace" },
	} {
		config := server.Config{Data: data, Listen: "127.0.0.1:0"}
		spoil(&config)
		if _, err := server.Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), says) {
			t.Fatalf("want an error that says %s, got %v", says, err)
		}
	}
	if _, console := start(t, server.Config{Data: data}); !strings.Contains(console, "abk_") {
		t.Errorf("the start that worked printed %s", console)
	}
}

func TestStoppingEndsStreamsAndWaitsAndLosesNoWord(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	stream, waiting := b.Owner.Stream(""), scout.Wait(wire.InboxQuery{Wait: 300})
	b.Stop()
	stream.Rest()
	if answer := waiting(); answer.Err != nil || strings.Contains(b.Log(), "cutting off") {
		t.Errorf("the wait was cut off: %s", answer)
	}
	b.Resume()
	b.Owner.Post("general", "@scout back again")
	if told := scout.Since().Addressed; len(told) != 1 {
		t.Errorf("after the restart the hand is told %+v", told)
	}
}

func TestNobodyIsLeftLiveOnANodeThatHasStopped(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	second := b.Node(t)
	b.Agent("scout").Via(second).Stream("")
	b.AwaitLive("scout", true)
	second.Stop()
	if b.Owner.Actor("scout").Live {
		t.Error("the agent is still live")
	}
}

func TestALinkIsMadeBesideARunningServerForItsPublicAddress(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	start(t, server.Config{Data: data, URL: "https://Board.example:443/"})
	if link, err := server.Link(t.Context(), server.Config{Data: data}); err != nil ||
		!strings.HasPrefix(link, "https://board.example/signin#code=") {
		t.Errorf("the link is %q, %v", link, err)
	}
	mistyped := filepath.Join(data, "elsewhere")
	_, err := server.Link(t.Context(), server.Config{Data: mistyped})
	if _, made := os.Stat(mistyped); err == nil || !strings.Contains(err.Error(), "no board") || made == nil {
		t.Errorf("a mistyped directory gave %v, and stat gives %v", err, made)
	}
}

func TestMetricsAreServedOnlyOnTheirOwnListener(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t, func(c *server.Config) { c.MetricsListen = "127.0.0.1:0" })
	b.Owner.Stream("")
	b.Owner.Post("private-name", "hello")
	b.Bearer("").Get("/v1/whoami").Refused(401, fault.Unauthorized)
	url := regexp.MustCompile(`http://\S+/metrics`).FindString(b.Log())
	for _, line := range []string{
		`aboard_requests_total{route="POST /v1/channels/{channel}/messages",status="201"} 1`,
		`aboard_requests_total{route="GET /v1/whoami",status="401"} 1`,
		"aboard_listeners 1",
	} {
		boardtest.Eventually(t, "the metrics have "+line,
			func() bool { return strings.Contains(get(t, http.DefaultClient, url), line+"\n") })
	}
	if public := b.Bearer("").Get("/metrics"); strings.Contains(string(public.Body), "aboard_listeners") {
		t.Error("the metrics are public")
	}
}

// certify writes a new certificate and its key to one file, and returns a client that trusts only that.
func certify(t *testing.T, file string, written time.Time) *http.Client {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, badCertificate := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, badKey := x509.MarshalPKCS8PrivateKey(private)
	both := append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := errors.Join(badCertificate, badKey, os.WriteFile(file, both, 0o600),
		os.Chtimes(file, written, written)); err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(both)
	return &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true},
	}
}

func TestARenewedCertificateIsTakenUpAndATornOneIsNot(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "both.pem")
	client := certify(t, file, time.Now().Add(-time.Hour))
	running, _ := start(t, server.Config{Data: t.TempDir(), TLSCert: file, TLSKey: file})
	get(t, client, running.URL()+"/healthz")
	if err := os.Truncate(file, 100); err != nil {
		t.Fatal(err)
	}
	get(t, client, running.URL()+"/healthz")
	get(t, certify(t, file, time.Now()), running.URL()+"/healthz")
}
