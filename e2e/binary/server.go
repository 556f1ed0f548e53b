package binary

import (
	"context"
	"os"
	"os/exec"
	"regexp"
)

// Config says how to run `aboard serve`.
type Config struct {
	// Program is the path of aboard, usually from [Path].
	Program string
	// Flags follow `serve --listen 127.0.0.1:0`, so another --listen overrides that one.
	Flags []string
	// Dir is the working directory.
	Dir string
	// Env is the whole environment. Nothing is inherited, so a developer's own board is never opened.
	Env []string
}

// Server is one run of `aboard serve`. To restart it, stop it and start another from the same [Config].
// Its fields are set by [Server.WaitReady].
type Server struct {
	*Process

	// Addr is the host and port that it listens on.
	Addr string
	// URL is the address that it announces, which --url sets.
	URL string
	// Key is the boarding key and Code the owner's sign-in code. Only the start that creates the board has them.
	Key, Code string
}

var (
	addrPattern = regexp.MustCompile(`listen\W+(127\.0\.0\.1:\d+)`)
	urlPattern  = regexp.MustCompile(`ready at (http[^\s,]+)`)
	keyPattern  = regexp.MustCompile(`(abk_\w+)`)
	codePattern = regexp.MustCompile(`/signin#code=(\w+)`)
)

// Serve starts a server and waits until it is ready. The caller must stop it.
func Serve(ctx context.Context, config Config) (*Server, error) {
	s, err := Launch(config)
	if err != nil {
		return nil, err
	}
	if err := s.WaitReady(ctx); err != nil {
		s.Stop(os.Kill)
		return nil, err
	}
	return s, nil
}

// Launch is [Serve] without the wait, for a test that starts several servers at once or kills one as it starts.
func Launch(config Config) (*Server, error) {
	cmd := exec.Command(config.Program, append([]string{"serve", "--listen", "127.0.0.1:0"}, config.Flags...)...)
	cmd.Dir = config.Dir
	cmd.Env = append([]string{}, config.Env...) // A nil Env would inherit this process's.
	p, err := Start(cmd)
	if err != nil {
		return nil, err
	}
	return &Server{Process: p}, nil
}

// WaitReady waits until the server has logged its address and printed its greeting.
func (s *Server) WaitReady(ctx context.Context) error {
	return s.WaitFor(ctx, func() bool {
		s.Addr, s.URL = s.Stderr.Find(addrPattern), s.Stdout.Find(urlPattern)
		// The greeting is a single write, so the key and the code arrive with the URL.
		s.Key, s.Code = s.Stdout.Find(keyPattern), s.Stdout.Find(codePattern)
		return s.Addr != "" && s.URL != ""
	})
}
