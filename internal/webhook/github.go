package webhook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"aboard/internal/markup"
)

const (
	githubPart  = 120 // characters, of a title or a name
	githubLink  = 300
	shortCommit = 7
)

// githubEvent is the body of a delivery from GitHub, any part of which may be missing.
type githubEvent map[string]any

// at returns the first line of the value at a dotted path, or "".
func (e githubEvent) at(path string) string { return e.upTo(path, githubPart) }

func (e githubEvent) link(path string) string { return e.upTo(path, githubLink) }

func (e githubEvent) upTo(path string, length int) string {
	var value any = map[string]any(e)
	for name := range strings.SplitSeq(path, ".") {
		fields, _ := value.(map[string]any)
		value = fields[name]
	}
	if value == nil {
		return ""
	}
	line, _, _ := strings.Cut(fmt.Sprint(value), "\n")
	return markup.Preview(line, length)
}

// githubLine says what happened, where, and where to look.
func githubLine(event string, e githubEvent) string {
	who, action := e.at("sender.login"), strings.ReplaceAll(e.at("action"), "_", " ")
	var line string
	switch event {
	case "push":
		line = e.push(cmp.Or(who, e.at("pusher.name")))
	case "pull_request":
		line = e.pullRequest(who, action)
	case "workflow_run":
		line = e.run("workflow", event, "")
	case "workflow_job":
		line = e.run("job", event, e.at("workflow_job.workflow_name"))
	case "check_run":
		line = e.run("check", event, "")
	case "issues":
		line = joinWords(who, action, "issue", around("#", e.at("issue.number"), ""), quoted(e.at("issue.title")),
			e.link("issue.html_url"))
	case "release":
		line = joinWords(who, action, "release", e.at("release.tag_name"), e.link("release.html_url"))
	case "ping":
		line = "GitHub is connected."
	default:
		line = joinWords(markup.Preview(event, githubPart), action, around("by ", who, ""))
	}
	return joinWords(around("", e.at("repository.full_name"), ":"), line)
}

func (e githubEvent) push(who string) string {
	ref := strings.Replace(strings.TrimPrefix(e.at("ref"), "refs/heads/"), "refs/tags/", "tag ", 1)
	commits, _ := e["commits"].([]any)
	verb, count := "pushed", fmt.Sprintf("%d commits to", len(commits))
	switch {
	case e["deleted"] == true:
		return joinWords(who, "deleted", ref)
	case len(commits) == 0:
		count = ""
	case len(commits) == 1:
		count = "1 commit to"
	}
	if e["forced"] == true {
		verb = "force-pushed"
	}
	subject := e.at("head_commit.message")
	if last := len(commits) - 1; subject == "" && last >= 0 {
		subject = githubEvent{"last": commits[last]}.at("last.message")
	}
	return joinWords(who, verb, count, ref, commit(e.at("after")), quoted(subject), e.link("compare"))
}

func (e githubEvent) pullRequest(who, action string) string {
	switch {
	case action == "closed" && e.at("pull_request.merged") == "true":
		action = "merged"
	case action == "synchronize":
		action = "updated"
	case strings.Contains(action, " "):
		action = "set " + quoted(action) + " on"
	}
	branches := ""
	if head, base := e.at("pull_request.head.ref"), e.at("pull_request.base.ref"); head != "" && base != "" {
		branches = "(" + head + " into " + base + ")"
	}
	return joinWords(who, action, "pull request", around("#", cmp.Or(e.at("pull_request.number"), e.at("number")), ""),
		quoted(e.at("pull_request.title")), branches, e.link("pull_request.html_url"))
}

// run describes a workflow, a job or a check, which lies under a field named after its event.
func (e githubEvent) run(kind, field, workflow string) string {
	result := around("ended in ", e.at(field+".conclusion"), "")
	if result == "" {
		result = around("is ", cmp.Or(e.at(field+".status"), e.at("action")), "")
	}
	name := cmp.Or(e.at(field+".name"), e.at("workflow.name"))
	return joinWords(kind, quoted(name), around("of ", quoted(workflow), ""),
		strings.ReplaceAll(result, "_", " "), around("on ", e.at(field+".head_branch"), ""),
		commit(e.at(field+".head_sha")), e.link(field+".html_url"))
}

func commit(hash string) string { return around("(", fmt.Sprintf("%.*s", shortCommit, hash), ")") }

func quoted(text string) string { return around(`"`, text, `"`) }

// around wraps a text in a prefix and a suffix, or returns "" for an empty text.
func around(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func joinWords(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
