package webhook

import (
	"cmp"
	"strconv"
	"strings"
)

// gitlabEvent is a delivery from GitLab.
type gitlabEvent struct{ forgeEvent }

// gitlabVerbs are the past tenses of GitLab's actions.
var gitlabVerbs = map[string]string{
	"open": "opened", "close": "closed", "reopen": "reopened", "update": "updated", "merge": "merged",
	"create": "created", "delete": "deleted", "approval": "approved", "approved": "approved",
	"unapproval": "withdrew approval of", "unapproved": "withdrew approval of",
}

// line is "" for a body that is not GitLab's own, such as one from a custom template.
func (e gitlabEvent) line() string {
	who := cmp.Or(e.at("user.username"), e.at("user_username"), e.at("user.name"), e.at("user_name"))
	object := e.object("object_attributes")
	action := cmp.Or(object.at("action"), e.at("action"))
	verb := cmp.Or(gitlabVerbs[action], action)
	var line string
	switch kind := e.words("object_kind"); kind {
	case "":
		return ""
	case "push", "tag push":
		line = e.push(who)
	case "pipeline":
		line = e.pipeline(object)
	case "build":
		line = e.job()
	case "merge request":
		line = joinWords(who, cmp.Or(verb, "updated"), numbered("merge request !", object),
			branches(object.at("source_branch"), object.at("target_branch")), object.link("url"))
	case "issue", "work item":
		line = joinWords(who, cmp.Or(verb, "updated"), numbered(kind+" #", object), object.link("url"))
	case "note":
		line = e.note(who, object)
	case "deployment":
		line = joinWords("deployment", around("of ", e.at("ref"), ""), commit(e.at("short_sha")),
			around("to ", e.at("environment"), ""), gitlabState(e.words("status")),
			cmp.Or(e.link("deployable_url"), e.link("commit_url"))) // One made through the API has no job.
	case "release":
		line = joinWords("release", e.at("tag"), verb, e.link("url"))
	default:
		line = joinWords(kind, quoted(object.at("title")), verb, around("by ", who, ""), object.link("url"))
	}
	project := cmp.Or(e.at("project.path_with_namespace"), e.at("project_name"))
	return joinWords(around("", project, ":"), line)
}

// projectLink returns the address of one of the project's pages, or "" if the id or the project's address is missing.
func (e gitlabEvent) projectLink(page, id string) string {
	if id == "" {
		return ""
	}
	return around("", cmp.Or(e.link("project.web_url"), e.link("repository.homepage")), "/-/"+page+"/"+id)
}

func (e gitlabEvent) push(who string) string {
	// A hash of zeros stands for a ref that does not exist.
	isZeros := func(hash string) bool { return hash != "" && strings.Trim(hash, "0") == "" }
	ref, before, after := refName(e.at("ref")), e.at("before"), e.at("after")
	if isZeros(after) {
		return joinWords(who, "deleted", ref)
	}
	head := cmp.Or(e.at("checkout_sha"), after) // An annotated tag has a hash of its own.
	if strings.HasPrefix(ref, "tag ") {
		return joinWords(who, "pushed", ref, commit(head), e.projectLink("commit", head))
	}
	// The list has at most 20 commits.
	count, newest := e.commits()
	if total, err := strconv.Atoi(e.at("total_commits_count")); err == nil {
		count = total
	}
	if first := e.object("commits.0"); first.at("id") == head {
		newest = first
	}
	link := e.projectLink("commit", head)
	if count > 1 && before != "" && !isZeros(before) {
		link = e.projectLink("compare", before+"..."+after)
	}
	return joinWords(who, "pushed", commitsTo(count), ref, commit(head), quoted(newest.at("message")), link)
}

func (e gitlabEvent) pipeline(p forgeEvent) string {
	return joinWords("pipeline", around("#", p.at("id"), ""), quoted(p.at("name")), gitlabState(p.words("status")),
		around("on ", p.at("ref"), ""), commit(p.at("sha")),
		around("for merge request !", e.at("merge_request.iid"), ""),
		cmp.Or(p.link("url"), e.projectLink("pipelines", p.at("id"))))
}

func (e gitlabEvent) job() string {
	status, why := e.words("build_status"), ""
	if status == "failed" { // GitLab gives a reason even for a job that passed.
		why = e.words("build_failure_reason")
		if e.at("build_allow_failure") == "true" {
			why = around("", why, ", ") + "allowed to fail"
		}
	}
	return joinWords("job", quoted(e.at("build_name")), around("of pipeline #", e.at("pipeline_id"), ""),
		gitlabState(status), around("(", why, ")"), around("on ", e.at("ref"), ""), commit(e.at("sha")),
		e.projectLink("jobs", e.at("build_id")))
}

func (e gitlabEvent) note(who string, note forgeEvent) string {
	verb := "commented on"
	if note.at("action") == "update" {
		verb = "edited a comment on"
	}
	subject := cmp.Or(numbered("merge request !", e.object("merge_request")),
		numbered("issue #", e.object("issue")), around("snippet ", quoted(e.at("snippet.title")), ""),
		around("commit ", commit(e.at("commit.id")), ""), strings.ToLower(note.at("noteable_type")))
	return joinWords(saying(joinWords(who, verb, subject), note.at("note")), note.link("url"))
}

// numbered names a merge request or an issue by its number in the project, and its title.
func numbered(prefix string, item forgeEvent) string {
	return joinWords(around(prefix, item.at("iid"), ""), quoted(item.at("title")))
}

// gitlabState words the status of a pipeline, a job or a deployment.
func gitlabState(status string) string {
	switch status {
	case "failed":
		return "failed"
	case "success":
		return "ended in success"
	case "created", "canceled", "skipped":
		return "was " + status
	}
	return around("is ", status, "")
}
