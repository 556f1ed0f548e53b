package webhook

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aboard/internal/markup"
)

const (
	maxPart     = 120 // characters, of a title or a name
	maxLink     = 300
	shortCommit = 7

	githubHeader = "X-GitHub-Event"
	gitlabHeader = "X-Gitlab-Event"
)

// forgeEvent is the body of a delivery from GitHub or GitLab, any part of which may be missing.
type forgeEvent struct{ gjson.Result }

// forgeLine says what happened, where, and where to look. It is "" for any other sender.
func forgeLine(header http.Header, e forgeEvent) string {
	if event := firstHeader(header, githubHeader); event != "" {
		return githubEvent{e}.line(clean([]byte(event)))
	}
	if firstHeader(header, gitlabHeader) != "" {
		return gitlabEvent{e}.line()
	}
	return ""
}

// reportsFailure reports whether a delivery is GitHub's or GitLab's news of a failed build, check or deployment.
func reportsFailure(header http.Header, body []byte) bool {
	var paths []string
	switch event := firstHeader(header, githubHeader); event {
	case "workflow_run", "workflow_job", "check_run", "check_suite":
		paths = []string{event + ".conclusion"}
	case "status":
		paths = []string{"state"}
	case "deployment_status":
		paths = []string{"deployment_status.state"}
	default:
		if firstHeader(header, gitlabHeader) == "" {
			return false
		}
		paths = []string{"object_attributes.status", "build_status", "status"}
	}
	data, _, _ := decodeBody(header, body)
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.Contains(failedStates, cleanScalar(data.Get(path)))
	})
}

var failedStates = []string{"failure", "failed", "error", "timed_out", "startup_failure"}

// object returns the object at a path. It is empty if something else is there.
func (e forgeEvent) object(path string) forgeEvent {
	if value := e.Get(path); value.IsObject() {
		return forgeEvent{value}
	}
	return forgeEvent{}
}

// commits returns how many commits a push lists, and the last of them.
func (e forgeEvent) commits() (count int, last forgeEvent) {
	count = int(e.Get("commits.#").Int())
	return count, e.object(fmt.Sprintf("commits.%d", count-1))
}

// at returns the first line of the value at a dotted path, or "".
func (e forgeEvent) at(path string) string { return e.upTo(path, maxPart) }

// words is at for a value such as in_progress.
func (e forgeEvent) words(path string) string { return strings.ReplaceAll(e.at(path), "_", " ") }

func (e forgeEvent) link(path string) string { return e.upTo(path, maxLink) }

func (e forgeEvent) upTo(path string, length int) string {
	line, _, _ := strings.Cut(cleanScalar(e.Get(path)), "\n")
	return markup.Preview(line, length)
}

// trimForgeData takes out the API addresses that make up most of what GitHub sends, and that a model would pay
// to read. It also takes out the variables of a GitLab pipeline, any of which may be a credential.
func trimForgeData(data any) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			trimForgeData(item)
		}
	case map[string]any:
		maps.DeleteFunc(data, func(name string, item any) bool {
			trimForgeData(item)
			text, _ := item.(string)
			return name == "_links" || name == "avatar_url" || name == "variables" ||
				strings.HasPrefix(text, "https://api.github.com/")
		})
	}
}

func refName(ref string) string {
	return strings.Replace(strings.TrimPrefix(ref, "refs/heads/"), "refs/tags/", "tag ", 1)
}

// commitsTo is the "2 commits to" of a push.
func commitsTo(count int) string {
	switch count {
	case 0:
		return ""
	case 1:
		return "1 commit to"
	}
	return fmt.Sprintf("%d commits to", count)
}

func branches(from, into string) string {
	if from == "" || into == "" {
		return ""
	}
	return "(" + from + " into " + into + ")"
}

func commit(hash string) string { return around("(", fmt.Sprintf("%.*s", shortCommit, hash), ")") }

func quoted(text string) string { return around(`"`, text, `"`) }

// saying adds someone's words to a phrase, after a colon.
func saying(phrase, text string) string { return phrase + around(": ", quoted(text), "") }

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
