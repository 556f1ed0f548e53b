package oncall

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"aboard/internal/kit/adapter"
)

// reasonPrompt follows a turn in which a request was denied with a reason, for which the protocol has no place.
const reasonPrompt = "Your user denied a request of yours, and gave a reason. Read your thread with them on the " +
	"aboard board, and go on. If you have not answered, your last text is posted as the answer."

// acpClient is the runner's side of the Agent Client Protocol.
type acpClient struct {
	unsupported
	session *onCallSession
	// asking counts the requests for permission that are on the board.
	asking sync.WaitGroup

	mu sync.Mutex
	// text is the agent's latest message. It is complete once a tool has been called.
	text     strings.Builder
	complete bool
	calls    map[acp.ToolCallId]toolCall
	// hasReason is set if a denial in this turn came with a reason.
	hasReason bool
	// turn ends with the job. It is nil before the prompt, while a resumed chat is being replayed.
	turn context.Context
}

// driveACP sees a job through, and returns the agent's last message.
func (s *onCallSession) driveACP(ctx context.Context, job adapter.Job, in io.Writer, out io.Reader) (string, error) {
	c := &acpClient{session: s, calls: map[acp.ToolCallId]toolCall{}}
	conn := acp.NewClientSideConnection(c, in, out)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	turn, endTurn := context.WithCancel(ctx)
	defer func() {
		c.locked(endTurn)
		c.asking.Wait()
	}()
	chat, err := s.openChat(ctx, conn, job)
	if err != nil {
		return "", explain(conn, err)
	}
	job.Opened(string(chat))
	for text, again := job.Prompt, true; again; text = reasonPrompt {
		c.locked(func() { c.turn, c.hasReason = turn, false })
		request := acp.PromptRequest{SessionId: chat, Prompt: []acp.ContentBlock{acp.TextBlock(text)}}
		answer, err := conn.Prompt(ctx, request)
		if err != nil {
			return "", explain(conn, err)
		}
		if answer.StopReason != acp.StopReasonEndTurn {
			return "", fmt.Errorf("its turn ended with %s", answer.StopReason)
		}
		c.locked(func() { again, c.complete = c.hasReason, true })
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.String(), nil
}

func (c *acpClient) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

// explain puts an error of the protocol into words.
func explain(conn *acp.ClientSideConnection, err error) error {
	select {
	case <-conn.Done():
		return adapter.ErrCutShort
	default:
	}
	if refusal, ok := errors.AsType[*acp.RequestError](err); ok {
		return errors.New(strings.TrimSpace(refusal.Message + " " + string(refusal.Data)))
	}
	return err
}

// openChat greets the agent, and begins or resumes the job's chat.
func (s *onCallSession) openChat(
	ctx context.Context, conn *acp.ClientSideConnection, job adapter.Job,
) (acp.SessionId, error) {
	servers, err := s.servers(job.Dir)
	if err != nil {
		return "", err
	}
	hello, err := conn.Initialize(ctx, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientInfo: &acp.Implementation{Name: "aboard", Version: "1"},
	})
	chat := acp.SessionId(job.Resume)
	switch can := hello.AgentCapabilities; {
	case err != nil:
	case chat != "" && can.SessionCapabilities.Resume != nil:
		_, err = conn.ResumeSession(ctx, acp.ResumeSessionRequest{SessionId: chat, Cwd: job.Dir, McpServers: servers})
	case chat != "" && can.LoadSession:
		_, err = conn.LoadSession(ctx, acp.LoadSessionRequest{SessionId: chat, Cwd: job.Dir, McpServers: servers})
	default:
		begun, err := conn.NewSession(ctx, acp.NewSessionRequest{Cwd: job.Dir, McpServers: servers})
		return begun.SessionId, err
	}
	return chat, err
}

// servers returns the bridge, for an agent that needs it. An agent may start it with no environment but this.
func (s *onCallSession) servers(dir string) ([]acp.McpServer, error) {
	if !s.runner.Agent.needsBridge {
		return []acp.McpServer{}, nil
	}
	self, err := os.Executable()
	bridge := &acp.McpServerStdio{Name: "aboard", Command: self, Args: []string{"mcp", "--dir", dir}}
	for _, variable := range s.runner.Agent.identity(s.Hand) {
		name, value, _ := strings.Cut(variable, "=")
		bridge.Env = append(bridge.Env, acp.EnvVariable{Name: name, Value: value})
	}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "LOCALAPPDATA"} {
		if value := os.Getenv(name); value != "" {
			bridge.Env = append(bridge.Env, acp.EnvVariable{Name: name, Value: value})
		}
	}
	return []acp.McpServer{{Stdio: bridge}}, err
}

// SessionUpdate keeps the agent's latest message, and what it has said of each tool call that is under way.
func (c *acpClient) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch u := n.Update; {
	case c.turn == nil:
	case u.UserMessageChunk != nil:
		// Some agents are still replaying a resumed chat.
		c.text.Reset()
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		if c.complete {
			c.text.Reset()
		}
		c.complete = false
		c.text.WriteString(u.AgentMessageChunk.Content.Text.Text)
	case u.ToolCall != nil:
		c.complete = true
		call := u.ToolCall
		c.calls[call.ToolCallId] = toolCall{call.Kind, call.Title, call.RawInput, call.Content}
	case u.ToolCallUpdate != nil:
		c.complete = true
		call := u.ToolCallUpdate
		c.calls[call.ToolCallId] = c.calls[call.ToolCallId].with(acp.ToolCallUpdate{
			Kind: call.Kind, Title: call.Title, RawInput: call.RawInput, Content: call.Content,
		})
		status, _ := call.Status.Value()
		if status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed {
			delete(c.calls, call.ToolCallId)
		}
	}
	return nil
}
