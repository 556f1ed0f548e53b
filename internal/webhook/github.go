package webhook

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"aboard/internal/markup"
)

// githubEvent is a delivery from GitHub.
type githubEvent struct{ forgeEvent }

func (e githubEvent) line(event string) string {
	who, action := e.at("sender.login"), e.words("action")
	var line string
	switch event {
	case "push":
		line = e.push(cmp.Or(who, e.at("pusher.name")))
	case "create", "delete":
		line = joinWords(who, event+"d", e.at("ref_type"), e.at("ref"))
	case "pull_request":
		line = e.pullRequest(who, action)
	case "pull_request_review":
		line = e.review(who, action)
	case "pull_request_review_thread":
		line = joinWords(who, action, "a thread on", e.subject(), e.link("pull_request.html_url"))
	case "issue_comment", "pull_request_review_comment", "commit_comment", "discussion_comment":
		line = e.comment(who, action)
	case "workflow_run":
		line = e.run("workflow", event, "")
	case "workflow_job":
		line = e.run("job", event, e.at("workflow_job.workflow_name"))
	case "check_run":
		line = e.run("check", event, "")
	case "check_suite":
		line = e.run("check suite", event, e.at("check_suite.app.name"))
	case "status":
		line = e.status()
	case "deployment":
		line = joinWords(who, action, e.deployment(), e.link("workflow_run.html_url"))
	case "deployment_status":
		line = e.deploymentStatus()
	case "issues":
		line = joinWords(who, githubVerb(action), e.subject(), e.link("issue.html_url"))
	case "discussion":
		line = joinWords(who, githubVerb(action), e.subject(), e.link("discussion.html_url"))
	case "release":
		line = joinWords(who, action, "release", e.at("release.tag_name"), e.link("release.html_url"))
	case "ping":
		line = "GitHub is connected."
	default:
		line = joinWords(markup.Preview(event, maxPart), action, around("by ", who, ""),
			cmp.Or(e.link(gjson.Escape(event)+".html_url"), e.link("alert.html_url")))
	}
	return cmp.Or(joinWords(around("", e.at("repository.full_name"), ":"), line), event)
}

func (e githubEvent) push(who string) string {
	ref, verb := refName(e.at("ref")), "pushed"
	if e.at("deleted") == "true" {
		return joinWords(who, "deleted", ref)
	}
	if e.at("forced") == "true" {
		verb = "force-pushed"
	}
	count, last := e.commits()
	subject := cmp.Or(e.at("head_commit.message"), last.at("message"))
	return joinWords(who, verb, commitsTo(count), ref, commit(e.at("after")), quoted(subject), e.link("compare"))
}

// subject names the pull request, issue, discussion or commit that an event is about.
func (e githubEvent) subject() string {
	for _, field := range []string{"pull_request", "issue", "discussion"} {
		about := e.object(field)
		if !about.Exists() {
			continue
		}
		if field == "pull_request" || about.Get("pull_request").IsObject() { // A pull request is an issue too.
			field = "pull request"
		}
		return joinWords(field, around("#", cmp.Or(about.at("number"), e.at("number")), ""), quoted(about.at("title")))
	}
	return cmp.Or(around("pull request #", e.at("number"), ""),
		around("commit ", commit(e.at("comment.commit_id")), ""))
}

func (e githubEvent) pullRequest(who, action string) string {
	switch {
	case action == "closed" && e.at("pull_request.merged") == "true":
		action = "merged"
	case action == "synchronize":
		action = "updated"
	default:
		action = githubVerb(action)
	}
	return joinWords(who, action, e.subject(), branches(e.at("pull_request.head.ref"), e.at("pull_request.base.ref")),
		e.link("pull_request.html_url"))
}

func (e githubEvent) review(who, action string) string {
	verdict := "reviewed"
	switch state := strings.ToLower(e.at("review.state")); {
	case action == "edited" || action == "dismissed":
		verdict = action + " a review of"
	case state == "approved":
		verdict = "approved"
	case state == "changes_requested":
		verdict = "requested changes on"
	case state == "commented":
		verdict = "commented on"
	}
	return joinWords(saying(joinWords(who, verdict, e.subject()), e.at("review.body")),
		cmp.Or(e.link("review.html_url"), e.link("pull_request.html_url")))
}

func (e githubEvent) comment(who, action string) string {
	verb, text := "commented on", e.at("comment.body")
	if action != "" && action != "created" {
		verb = action + " a comment on"
	}
	if action == "deleted" {
		text = ""
	}
	return joinWords(saying(joinWords(who, verb, e.subject(), around("at ", e.at("comment.path"), "")), text),
		cmp.Or(e.link("comment.html_url"), e.link("issue.html_url"), e.link("pull_request.html_url")))
}

// run describes a workflow, a job or a check, which lies under a field named after its event.
func (e githubEvent) run(kind, field, owner string) string {
	run := e.object(field)
	result := cmp.Or(around("ended in ", run.words("conclusion"), ""),
		around("is ", cmp.Or(run.words("status"), e.words("action")), ""))
	if e.at("action") == "rerequested" { // It may still have the conclusion of the run before.
		result = "was asked to run again"
	}
	return joinWords(kind, quoted(cmp.Or(run.at("name"), e.at("workflow.name"))), around("of ", quoted(owner), ""),
		result, around("on ", cmp.Or(run.at("head_branch"), run.at("check_suite.head_branch")), ""),
		commit(run.at("head_sha")), around("for pull request #", run.at("pull_requests.0.number"), ""),
		cmp.Or(run.link("html_url"), e.commitLink(run.at("head_sha"), "/checks")))
}

func (e githubEvent) status() string {
	// Several branches may contain the commit, and then the line names none.
	var branch string
	if e.at("branches.#") == "1" {
		branch = e.at("branches.0.name")
	}
	line := joinWords("status", quoted(e.at("context")), githubState(e.words("state")),
		around("on ", branch, ""), commit(e.at("sha")))
	return joinWords(saying(line, e.at("description")),
		cmp.Or(e.link("target_url"), e.link("commit.html_url"), e.commitLink(e.at("sha"), "")))
}

func (e githubEvent) deployment() string {
	return joinWords("deployment", around("of ", e.at("deployment.ref"), ""), commit(e.at("deployment.sha")),
		around("to ", cmp.Or(e.at("deployment_status.environment"), e.at("deployment.environment")), ""))
}

func (e githubEvent) deploymentStatus() string {
	status := e.object("deployment_status")
	return joinWords(saying(joinWords(e.deployment(), githubState(status.words("state"))), status.at("description")),
		cmp.Or(status.link("log_url"), status.link("target_url"), status.link("environment_url"),
			e.commitLink(e.at("deployment.sha"), "")))
}

func (e githubEvent) commitLink(hash, page string) string {
	if hash == "" {
		return ""
	}
	return around("", e.link("repository.html_url"), "/commit/"+hash+page)
}

// githubVerb words an action that may be no verb, such as "ready for review".
func githubVerb(action string) string {
	switch {
	case action == "category changed":
		return "changed the category of"
	case strings.Contains(action, " "):
		return "set " + quoted(action) + " on"
	}
	return action
}

// githubState words the state of a status or a deployment.
func githubState(state string) string {
	if state == "success" || state == "failure" || state == "error" {
		return "ended in " + state
	}
	return around("is ", state, "")
}
