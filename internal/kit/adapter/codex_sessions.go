package adapter

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/repo"
)

const (
	codexTimeout = 20 * time.Second
	// codexUnloadDelay is slightly longer than the daemon, by default, keeps a chat loaded after the user leaves it.
	codexUnloadDelay = 65 * time.Second
)

func isCodexDaemon(p proc.Process) bool {
	return p.HasArgument("app-server") && p.HasArgument("unix://")
}

// codexQueue starts a turn by queueing a message. An interrupt pauses the queue, so it also restarts the queue.
func codexQueue(ctx context.Context, to Target, text string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, codexTimeout)
	defer cancel()
	program, err := exec.LookPath("codex")
	if err != nil {
		program = to.Process.Program() // An editor bundles its own copy.
	}
	output, err := exec.CommandContext(ctx, program, "queue", "--thread="+to.Chat, "--message", text).Output()
	var id string
	_, scanErr := fmt.Sscanf(string(output), "Queued message %s", &id)
	if scanErr != nil || !isCodexDaemon(to.Process) {
		return 0, err
	}
	if server, err := dialCodex(ctx); err == nil {
		defer server.Close()
		// This fails harmlessly if the turn has already started.
		_ = server.call("thread/queue/start", object{"threadId": to.Chat, "queuedSubmissionId": id}, nil)
	}
	return 0, nil
}

// codexIdle asks the daemon whether the chat is idle, which detects a turn that ended in an error.
func codexIdle(ctx context.Context, t Target) bool {
	chats, _ := codexChats(ctx, t.Dir)
	return slices.ContainsFunc(chats, func(c Chat) bool { return c.ID == t.Chat && c.Idle })
}

// codexInUse infers whether a terminal is showing the chat, which the daemon does not report.
//
// If there are more chats than terminals, the user has left one. A left chat that has had a turn is
// unloaded within codexUnloadDelay, so one that is still loaded after that is in use. A left chat that has
// had no turn may stay loaded forever.
func codexInUse(ctx context.Context, t Target) bool {
	if !isCodexDaemon(t.Process) {
		return true
	}
	began := time.Now()
	for {
		chats, err := codexChats(ctx, t.Dir)
		at := slices.IndexFunc(chats, func(c Chat) bool { return c.ID == t.Chat })
		delayPassed := time.Since(began) > codexUnloadDelay
		switch {
		case err != nil && delayPassed:
			return true
		case err == nil && at < 0:
			return false
		case err == nil && (len(chats) <= codexTerminals(t.Dir) || (chats[at].Started && delayPassed)):
			return true
		case !client.Sleep(ctx, 2*time.Second):
			return false
		}
	}
}

// codexTerminals counts the terminals that use the daemon in the checkout that holds dir.
func codexTerminals(dir string) int {
	count := 0
	root := repo.Find(dir).Root
	others := []string{"app-server", "exec", "e", "exec-server", "review", "queue", "sandbox", "--no-daemon"}
	for _, p := range proc.All() {
		if p.Named("codex") && !p.HasArgument(others...) && within(p.Dir(), root) {
			count++
		}
	}
	return count
}

func codexChats(ctx context.Context, dir string) ([]Chat, error) {
	ctx, cancel := context.WithTimeout(ctx, codexTimeout)
	defer cancel()
	server, err := dialCodex(ctx)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	var loaded struct{ Data []string }
	if err := server.call("thread/loaded/list", object{}, &loaded); err != nil {
		return nil, err
	}
	var chats []Chat
	for _, id := range loaded.Data {
		var read struct {
			Thread struct {
				Cwd, ParentThreadID, Preview string
				Ephemeral                    bool
				Status                       struct{ Type string }
			}
		}
		if err := server.call("thread/read", object{"threadId": id}, &read); err != nil {
			return nil, err
		}
		thread := read.Thread
		if thread.ParentThreadID == "" && !thread.Ephemeral && repo.Find(thread.Cwd).Root == repo.Find(dir).Root {
			chats = append(chats, Chat{ID: id, Started: thread.Preview != "", Idle: thread.Status.Type != "active"})
		}
	}
	return chats, nil
}

type codexHook struct {
	Command, TrustStatus string
	Enabled              bool
}

// codexHooks asks Codex for the trust status of the hooks in dir, since only Codex can verify its hashes of them. It
// returns nil if Codex cannot be run.
func codexHooks(ctx context.Context, dir string) []codexHook {
	ctx, cancel := context.WithTimeout(ctx, codexTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "codex", "app-server")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if cmd.Start() != nil {
		return nil
	}
	context.AfterFunc(ctx, func() { _ = out.Close() })
	var listed struct{ Data []struct{ Hooks []codexHook } }
	server := newCodexConn(out, in)
	err := server.call("hooks/list", object{"cwds": []string{dir}}, &listed)
	_ = server.Close()
	_ = cmd.Wait()
	if err != nil || len(listed.Data) == 0 {
		return nil
	}
	return listed.Data[0].Hooks
}
