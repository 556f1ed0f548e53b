package docs_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aboard/e2e/binary"
)

// An example can run these programs and no other, so it cannot reach a developer's own agent client.
var programs = strings.Fields(
	"bash sh git curl cat cp cut date echo env grep head ls mkdir mv rm sed sleep tail touch tr true wc")

// sandbox is a reader's machine: a home, a repository and a board that has just started.
type sandbox struct {
	dir, url, key string
	env           []string
}

func newSandbox(t *testing.T, withToken bool) *sandbox {
	t.Helper()
	home := t.TempDir()
	bin := filepath.Join(home, "bin")
	s := &sandbox{dir: filepath.Join(home, "shop")}
	must(t, os.Mkdir(bin, 0o700))
	must(t, os.Mkdir(s.dir, 0o700))
	for _, name := range programs {
		path, err := exec.LookPath(name)
		if err != nil && os.Getenv("CI") == "" {
			t.Skipf("the examples need %s", name)
		}
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	must(t, os.Symlink(binary.Path(t), filepath.Join(bin, "aboard")))
	gitconfig := []byte("[user]\nname = ada\nemail = ada@example.com\n")
	must(t, os.WriteFile(filepath.Join(home, ".gitconfig"), gitconfig, 0o600))
	s.env = []string{"HOME=" + home, "PATH=" + bin, "TMPDIR=" + home, "ABOARD_DATA=" + filepath.Join(home, "data")}
	must(t, s.command(t, "git", "init", "--quiet").Run())

	code := s.serve(t)
	session := s.post(t, "/v1/auth/verify", "", `{"bearer": true, "code": "`+code+`"}`).Session
	s.env = append(s.env, "ABOARD_URL="+s.url, "ABOARD_KEY="+s.key, "ABOARD_HAND=reader", "SESSION="+session)
	s.post(t, "/v1/join", s.key, `{"handle": "codex-shop"}`)
	if withToken {
		s.env = append(s.env, "ABOARD_TOKEN="+s.post(t, "/v1/join", s.key, `{"handle": "claude-shop"}`).Token)
	}
	return s
}

func (s *sandbox) command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// serve starts the board, and returns the code of its owner's sign-in link.
func (s *sandbox) serve(t *testing.T) (code string) {
	t.Helper()
	server, err := binary.Serve(t.Context(), binary.Config{
		Program: binary.Path(t),
		Flags:   []string{"--handle", "ada", "--email", "ada@example.com"},
		Dir:     s.dir,
		Env:     s.env,
	})
	must(t, err)
	t.Cleanup(func() {
		server.Stop(os.Kill)
		t.Logf("the server's log:\n%s", &server.Stderr)
	})
	if server.Code == "" || server.Key == "" {
		t.Fatal("aboard serve printed no link and key")
	}
	s.url, s.key = server.URL, server.Key
	return server.Code
}

func (s *sandbox) post(t *testing.T, path, credential, body string) (answer struct{ Token, Session string }) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	if credential != "" {
		request.Header.Set("Authorization", "Bearer "+credential)
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("POST %s: %s", path, response.Status)
	}
	must(t, json.NewDecoder(response.Body).Decode(&answer))
	return answer
}
