package rules

import (
	"fmt"
	"strings"
	"testing"

	"aboard/internal/wire"
)

func askApproval(c *Caller, command string) int64 {
	return as[wire.Approval](c.Do("POST /v1/approvals", M{"tool": "Bash", "text": command}).Is(201)).Seq
}

func decisionRoute(seq int64) string { return fmt.Sprintf("POST /v1/approvals/%d/wait", seq) }

func decision(c *Caller, seq int64) string {
	got := as[wire.Approval](c.Do(decisionRoute(seq), nil))
	return strings.TrimSpace(got.State + " " + got.Text)
}

func TestARequestIsDecidedByItsOwnersReply(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	for reply, want := range map[string]string{
		"@scout Allow": "allowed", " allow. ": "allowed", "Deny": "denied",
		"Allow it after the tests": "denied Allow it after the tests", "@scout yes": "denied yes",
		"> Allow": "denied > Allow",
	} {
		seq := askApproval(scout, "make deploy")
		equalList(t, "open flags", flags(b.Owner), seq)
		wait := scout.Go(decisionRoute(seq), M{"wait": 60})
		b.Owner.Reply("@scout", seq, reply)
		got := as[wire.Approval](wait())
		equal(t, reply, strings.TrimSpace(got.State+" "+got.Text), want)
		equal(t, "what waits for the agent", scout.Waiting(), 0)
	}
}

func TestARequestAnswersNoWord(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	word := say(b.Owner, "@scout", "please deploy")
	scout.Since()
	seq := askApproval(scout, "make deploy")
	b.Owner.Reply("@scout", seq, "Allow")
	equal(t, "the decision", decision(scout, seq), "allowed")
	equal(t, "the word's receipt", b.Owner.Message(word).Receipts[0].State, "shown")
}

func TestAPersonIsWarnedOfAnAnswerThatCitesNoRequest(t *testing.T) {
	b := start(t)
	scout, bo := hand(b.Agent("scout"), "one"), b.Invite("bo", "admin")
	earlier, seq := say(scout, "@ada", "starting"), askApproval(scout, "make deploy")
	for _, posted := range []wire.Posted{
		b.Owner.DM("scout", "Allow"), b.Owner.DM("scout", "go ahead"), b.Owner.Post("shop", "@scout deny"),
		b.Owner.Reply("@scout", earlier, "Allow"),
	} {
		equalList(t, *posted.Message.Body, warnings(posted.Tail), "flag_open")
		contains(t, "the warning", posted.Warnings[0].Detail, fmt.Sprint("message ", seq))
	}
	for _, posted := range []wire.Posted{
		bo.DM("scout", "Allow"), b.Owner.Post("shop", "@scout hello"), b.Owner.Reply("@scout", earlier, "good"),
		b.Owner.Reply("@scout", seq, "Allow"), b.Owner.DM("scout", "Allow"),
	} {
		equalList(t, *posted.Message.Body, warnings(posted.Tail))
	}
}

func TestNothingElseAllowsARequest(t *testing.T) {
	b := start(t)
	scout, pilot, bo := hand(b.Agent("scout"), "one"), b.Agent("pilot"), b.Invite("bo", "admin")
	seq := askApproval(scout, "rm -rf build/everything")
	thread := b.Owner.Message(seq).Message.ChannelID
	for _, other := range []*Caller{pilot, bo} {
		other.Try(thread, M{"body": "Allow", "replyTo": seq}).Refused(404, "not_found")
		other.Try("@scout", M{"body": "Allow", "replyTo": seq}).Refused(422, "invalid")
		other.DM("scout", "Allow")
	}
	scout.Reply("@ada", seq, "Allow")
	uncited := b.Owner.DM("scout", "Allow").Message.Seq
	b.Owner.Reply("@scout", askApproval(scout, "ls"), "Allow")
	equal(t, "after all of those", decision(scout, seq), "pending")
	pilot.Do(decisionRoute(seq), nil).Refused(404, "not_found")

	for name, end := range map[string]func(seq int64){
		"its own done": func(seq int64) { scout.Post("@ada", M{"body": "Allow", "replyTo": seq, "done": true}) },
		"a deletion":   func(seq int64) { scout.Delete(seq) },
		"a dismissal with another message": func(seq int64) {
			b.Owner.Do(fmt.Sprintf("DELETE /v1/flags/%d?answer=%d", seq, say(b.Owner, "@scout", "Allow")), nil).OK()
		},
		"an Allow for a text that was altered": func(seq int64) {
			scout.Do("POST /v1/redactions", M{"text": "build/everything"}).OK()
			b.Owner.Reply("@scout", seq, "Allow")
		},
		"an Allow that comes too late": func(seq int64) {
			scout.Do(fmt.Sprintf("DELETE /v1/approvals/%d?reason=timeout", seq), nil).OK()
			b.Owner.Reply("@scout", seq, "Allow")
		},
	} {
		for _, padding := range []int{0, 4000} {
			seq := askApproval(scout, strings.Repeat(" ", padding)+"rm -rf build/everything")
			end(seq)
			equal(t, name, decision(scout, seq), "closed")
		}
	}
	scout.Do(decisionRoute(uncited), nil).Refused(404, "not_found")
}

func TestARequestShowsItsExactTextAsCodeWithNoCredential(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	token := "ghp_" + strings.Repeat("a1B2", 9)
	shown := func(command string) wire.Message { return b.Owner.Message(askApproval(scout, command)).Message }

	m := shown("curl -u " + token + "\n```\n@everyone \u202e\x1b[2K\rls")
	equal(t, "the body", *m.Body,
		"May I use `Bash`?\n\n````\ncurl -u [redacted]\n```\n@everyone \\u202e\\x1b[2K\\rls\n````")
	contains(t, "the metadata", string(m.Metadata), `"options":["Allow","Deny"]`)

	key := "echo -----BEGIN PRIVATE KEY-----\n" + strings.Repeat("Ab1", 20) + "\nrm -rf /home"
	contains(t, "one that hides in a key", *shown(key).Body, "3 lines look like a private key")

	contains(t, "one that hides in a URL", *shown("echo x://app:a;reboot;@db").Body, "can run another command")
	omits(t, "a plain password", *shown("psql postgres://app:h8Kq2vLx9@db; ls").Body, "h8Kq2vLx9", "another command")

	for _, long := range []string{strings.Repeat("echo 日本語\n", 900) + "reboot", strings.Repeat("`", 2500)} {
		m = shown(long)
		contains(t, "a long one", *m.Body, "only its start")
		equal(t, "its file", string(download(b.Owner, m.Files[0].ID).Body), long)
	}
}

func TestAnAnswerAtTheTerminalClosesTheFlag(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	b.Owner.Ack()
	seq := askApproval(scout, "make")
	for range 2 {
		scout.Do(fmt.Sprintf("DELETE /v1/approvals/%d?reason=terminal", seq), nil).OK()
	}
	equalList(t, "open flags", flags(b.Owner))
	equal(t, "what waits for the person", b.Owner.Waiting(), 0)
	equal(t, "its answer", *b.Owner.Message(seq).Message.Answer.Preview, "This was answered at the terminal.")
}

func TestAQuestionGetsTheOptionThatWasPressedOrWhatWasTyped(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	for want, reply := range map[string]M{
		"answered *pnpm*": {"body": `@scout \*pnpm\*`, "metadata": M{"option": 2}},
		"answered Allow":  {"body": "Allow"},
	} {
		question := M{"text": "Which?", "question": true, "options": []string{"npm", "*pnpm*"}}
		seq := as[wire.Approval](scout.Do("POST /v1/approvals", question)).Seq
		reply["replyTo"] = seq
		b.Owner.Post("@scout", reply)
		equal(t, "the answer", decision(scout, seq), want)
	}
}

func TestARepeatedRequestIsThatVeryTextAndLeavesNoFileBehind(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	retrying, long := scout.With("Idempotency-Key", "k"), strings.Repeat("echo hello\n", 400)
	seq := askApproval(retrying, long+"ls")
	b.Owner.Reply("@scout", seq, "Allow")
	retrying.Do("POST /v1/approvals", M{"tool": "Bash", "text": long + "reboot"}).Refused(409, "conflict")
	for range 101 { // An actor can have 100 files that no post lists.
		equal(t, "a repeat", askApproval(retrying, long+"ls"), seq)
	}
}

func TestARequestDoesNotShowTwoCommandsAsOneContinuedLine(t *testing.T) {
	b := start(t)
	seq := askApproval(b.Agent("scout"), "echo \\\r\nreboot\r\nls")
	contains(t, "the body", *b.Owner.Message(seq).Message.Body, "echo \\\\r\nreboot\nls")
}

func TestARequestClosesWithItsHandAndAQuestionDoesNot(t *testing.T) {
	b := start(t)
	grace := b.Invite("grace", "member")
	for name, end := range map[string]func(c *Caller){
		"closed":   func(c *Caller) { c.Do("DELETE /v1/hand", nil).OK() },
		"stopped":  func(c *Caller) { b.Owner.Do("DELETE /v1/actors/stopped/hands/"+c.Name(), nil).OK() },
		"rejoined": func(c *Caller) { rejoin(b, c.Handle) },
		"given":    func(c *Caller) { offer(b.Owner, c.Handle, "grace").OK(); accept(grace, c.Handle).OK() },
	} {
		asker := hand(b.Agent(name), "one")
		question, request := raiseFlag(asker, "@ada"), askApproval(asker, "make deploy")
		hand(asker, "sibling").Do("DELETE /v1/hand", nil).OK()
		equalList(t, "flags after a sibling has closed", flags(b.Owner), question, request)
		end(asker)
		equalList(t, "flags when it is "+name, flags(b.Owner), question)
		contains(t, "why", *b.Owner.Message(request).Message.Answer.Preview, "The session ended")
		b.Owner.Reply("@"+name, question, "yes")
	}
}

func TestAFlagWithItsOwnMetadataAboutApprovalIsNoRequest(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	for _, value := range []any{"needed", true, M{"from": "ada"}} {
		scout.Post("shop", M{"body": "may I?", "metadata": M{"approval": value, "blocked": true}})
		b.Owner.Post("shop", "@scout yes")
		equalList(t, "open flags", flags(b.Owner))
	}
}
