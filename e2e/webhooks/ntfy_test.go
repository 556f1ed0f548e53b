package webhooks

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aboard/internal/boardtest"
)

// ntfyServer runs ntfy on loopback, closed to all but the token that it returns.
func ntfyServer(t *testing.T) (topic, token string) {
	program, err := exec.LookPath("ntfy")
	if err != nil {
		t.Skip("ntfy is not on PATH; `.ci/run ntfy` installs it and runs this test")
	}
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	equal(t, err, nil)
	equal(t, free.Close(), nil)
	home, address := t.TempDir(), free.Addr().String()
	config := filepath.Join(home, "server.yml")
	settings := fmt.Sprintf("listen-http: %q\nauth-file: %q\nauth-default-access: deny-all\n", address,
		filepath.Join(home, "auth.db"))
	equal(t, os.WriteFile(config, []byte(settings), 0o600), nil)
	ntfy := func(command string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, append([]string{command, "--config", config}, args...)...)
		cmd.Env = []string{"HOME=" + home, "NTFY_PASSWORD=a-test-password"}
		return cmd
	}
	serve := ntfy("serve")
	equal(t, serve.Start(), nil)
	t.Cleanup(func() { _ = serve.Wait() })
	boardtest.Eventually(t, "ntfy serves", func() bool {
		return strings.Contains(get(t, "http://"+address+"/v1/health", ""), "true")
	})

	var out []byte
	for _, cmd := range []*exec.Cmd{ntfy("user", "add", "--role=admin", "ada"), ntfy("token", "add", "ada")} {
		if out, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	return "http://" + address + "/crew", regexp.MustCompile(`tk_\w+`).FindString(string(out))
}

func get(t *testing.T, url, token string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	equal(t, err, nil)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body)
	return string(body)
}

func TestARealNtfyServerShowsThePush(t *testing.T) {
	b := start(t)
	topic, token := ntfyServer(t)
	scout := b.Agent("scout")
	contains(t, subscribe(t, b.Owner, M{"url": topic, "format": "ntfy"}, "actor.joined").test().Problem, "403", "token")

	h := subscribe(t, b.Owner, M{"url": topic + "/", "format": "ntfy", "token": token}, "message.flagged",
		"message.created")
	seq := scout.Post("deploys", blocked(strings.Repeat("🚢", 4000))).Message.Seq
	h.await(seq, "delivered", 1)
	name := strings.Repeat("Bâtisseur 船 ", 4) + "!"
	createInboundHook(t, b.Owner, M{"name": name, "channel": "deploys"}).send("Green").Is(202)

	var pushes []string
	boardtest.Eventually(t, "ntfy has both", func() bool {
		pushes = strings.Split(strings.TrimSpace(get(t, topic+"/json?poll=1", token)), "\n")
		return len(pushes) == 2
	})
	type push struct {
		Title, Message, Click string
		Priority              int
		Attachment            any
	}
	equal(t, decode[push](t, pushes[0]), push{
		Title: "@scout is blocked in #deploys", Message: strings.Repeat("🚢", 249) + "…",
		Click: fmt.Sprintf("%s/m/%d?board=%s", b.URL(), seq, b.ID), Priority: 4,
	})
	equal(t, decode[push](t, pushes[1]).Title, name+" (webhook) in #deploys")
}

func TestARealNtfyServerWithdrawsThePushOfAClosedFlag(t *testing.T) {
	b := start(t)
	topic, token := ntfyServer(t)
	h := subscribe(t, b.Owner, M{"url": topic, "format": "ntfy", "token": token}, "message.flagged")
	question := M{"body": "May I?", "metadata": M{"blocked": true, "options": []string{"Allow", "Deny"}}}
	seq := b.Agent("scout").Post("deploys", question).Message.Seq
	h.await(seq, "delivered", 1)
	b.Owner.Reply("deploys", seq, "@scout Allow")
	h.awaitWithdrawal(seq, "delivered", 1)

	var lines []string
	boardtest.Eventually(t, "ntfy has both", func() bool {
		lines = strings.Split(strings.TrimSpace(get(t, topic+"/json?poll=1", token)), "\n")
		return len(lines) == 2
	})
	type event struct {
		Event    string
		Sequence string `json:"sequence_id"`
		Actions  any
	}
	sequence := fmt.Sprintf("%s-%d", b.ID, seq)
	equal(t, decode[event](t, lines[0]), event{Event: "message", Sequence: sequence})
	equal(t, decode[event](t, lines[1]), event{Event: "message_delete", Sequence: sequence})
}
