package webhook

import (
	"net/http"
	"strings"
	"testing"
)

func TestAGitHubEventBecomesOneLine(t *testing.T) {
	const pull = `"pull_request":{"number":12,"title":"Add a cart","merged":true,` +
		`"html_url":"https://git.test/12","head":{"ref":"cart"},"base":{"ref":"main"}}`
	for _, c := range []struct{ event, fields, want string }{
		{"push", `"ref":"refs/heads/main","after":"0123456789abcdef","commits":[{},{}],` +
			`"head_commit":{"message":"Fix tax\n\nWhy"},"compare":"https://git.test/c"`,
			`ada pushed 2 commits to main (0123456) "Fix tax" https://git.test/c`},
		{"push", `"ref":"refs/heads/a/b","forced":true,"commits":[{"message":"Redo"}],"head_commit":null`,
			`ada force-pushed 1 commit to a/b "Redo"`},
		{"push", `"ref":"refs/tags/v1","commits":[]`, "ada pushed tag v1"},
		{"push", `"ref":"refs/heads/old","deleted":true`, "ada deleted old"},
		{"push", `"commits":7,"head_commit":[]`, "ada pushed"},
		{"pull_request", `"action":"opened",` + pull,
			`ada opened pull request #12 "Add a cart" (cart into main) https://git.test/12`},
		{"pull_request", `"action":"closed",` + pull,
			`ada merged pull request #12 "Add a cart" (cart into main) https://git.test/12`},
		{"pull_request", `"action":"ready_for_review","number":3`, `ada set "ready for review" on pull request #3`},
		{"workflow_run", `"action":"completed","workflow_run":{"name":"CI","conclusion":"failure",` +
			`"head_branch":"main","head_sha":"abcdef0123","html_url":"https://git.test/r"}`,
			`workflow "CI" ended in failure on main (abcdef0) https://git.test/r`},
		{"workflow_job", `"workflow_job":{"name":"test","workflow_name":"CI","status":"in_progress","conclusion":null}`,
			`job "test" of "CI" is in progress`},
		{"issues", `"action":"opened","issue":{"number":4,"title":"Slow"}`, `ada opened issue #4 "Slow"`},
		{"status", `"sha":"abcdef0123","context":"ci/test","state":"failure","description":"3 tests failed",` +
			`"target_url":"https://ci.test/9","branches":[{"name":"main"}]`,
			`status "ci/test" ended in failure on main (abcdef0): "3 tests failed" https://ci.test/9`},
		{"status", `"sha":"abcdef0123","context":"lint","state":"pending","target_url":null`,
			`status "lint" is pending (abcdef0) https://git.test/commit/abcdef0123`},
		{"pull_request_review", `"action":"submitted","review":{"state":"approved","body":null,` +
			`"html_url":"https://git.test/12#r"},` + pull,
			`ada approved pull request #12 "Add a cart" https://git.test/12#r`},
		{"pull_request_review", `"action":"submitted","review":{"state":"changes_requested","body":"No"},` + pull,
			`ada requested changes on pull request #12 "Add a cart": "No" https://git.test/12`},
		{"pull_request_review", `"action":"dismissed","review":{"state":"dismissed"},` + pull,
			`ada dismissed a review of pull request #12 "Add a cart" https://git.test/12`},
		{"pull_request_review_comment", `"action":"created","comment":{"path":"cart.go","body":"Why?"},` + pull,
			`ada commented on pull request #12 "Add a cart" at cart.go: "Why?" https://git.test/12`},
		{"issue_comment", `"action":"created","issue":{"number":4,"title":"Slow"},` +
			`"comment":{"body":"Me too\r\nand more","html_url":"https://git.test/4#c"}`,
			`ada commented on issue #4 "Slow": "Me too" https://git.test/4#c`},
		{"issue_comment", `"action":"deleted","issue":{"number":12,"pull_request":{}},"comment":{"body":"Oops"}`,
			`ada deleted a comment on pull request #12`},
		{"commit_comment", `"action":"created","comment":{"commit_id":"abcdef0123","body":"Nice"}`,
			`ada commented on commit (abcdef0): "Nice"`},
		{"check_suite", `"check_suite":{"conclusion":"timed_out","head_sha":"abcdef0","app":{"name":"CI"},` +
			`"pull_requests":[{"number":12}]}`,
			`check suite of "CI" ended in timed out (abcdef0) for pull request #12 ` +
				`https://git.test/commit/abcdef0/checks`},
		{"deployment_status", `"deployment":{"ref":"main","environment":"staging"},` +
			`"deployment_status":{"state":"failure","log_url":"https://ci.test/d"}`,
			`deployment of main to staging ended in failure https://ci.test/d`},
		{"deployment_status", `"deployment":{"sha":"abcdef0"},` +
			`"deployment_status":{"state":"pending","environment":"live","description":"","target_url":""}`,
			`deployment (abcdef0) to live is pending https://git.test/commit/abcdef0`},
		{"check_suite", `"action":"rerequested","check_suite":{"conclusion":"failure","app":{"name":"CI"}}`,
			`check suite of "CI" was asked to run again`},
		{"status", `"context":"lint","state":"error","branches":[{"name":"main"},{"name":"cart"}]`,
			`status "lint" ended in error`},
		{"discussion", `"action":"created","discussion":{"number":8,"title":"Tax","html_url":"https://git.test/8"}`,
			`ada created discussion #8 "Tax" https://git.test/8`},
		{"discussion", `"action":"category_changed","discussion":{"number":8}`,
			`ada changed the category of discussion #8`},
		{"create", `"ref_type":"branch","ref":"cart"`, "ada created branch cart"},
		{"delete", `"ref_type":"tag","ref":"v1"`, "ada deleted tag v1"},
		{"ping", `"hook_id":1`, "GitHub is connected."},
		{"st*", `"star":{"html_url":"https://git.test/s"}`, "st* by ada"}, // An event's name is no gjson query.
		{"star", `"action":"created"`, "star created by ada"},
	} {
		p := read(t,
			`{"repository":{"full_name":"acme/shop","html_url":"https://git.test",`+
				`"keys_url":"https://api.github.com/repos/acme/shop/keys"},`+
				`"sender":{"login":"ada"},`+c.fields+`}`,
			"X-GitHub-Event", c.event)
		if p.Summary != "acme/shop: "+c.want || !strings.HasPrefix(p.Note, p.Summary+"\n\n{") ||
			strings.Contains(p.Note, "keys_url") {
			t.Errorf("%s: got %q, want %q", c.event, p, c.want)
		}
	}
}

func TestAGitLabEventBecomesOneLine(t *testing.T) {
	const zeros = "0000000000000000000000000000000000000000"
	for _, c := range []struct{ kind, fields, want string }{
		{"pipeline", `"object_attributes":{"id":31,"status":"failed","ref":"main","sha":"abcdef0123",` +
			`"variables":[{"key":"DB","value":"hunter2"}]},"merge_request":{"iid":5}`,
			`pipeline #31 failed on main (abcdef0) for merge request !5 https://lab.test/-/pipelines/31`},
		{"build", `"build_id":9,"build_name":"test","build_status":"failed","build_failure_reason":"script_failure",` +
			`"pipeline_id":31,"ref":"main","sha":"abcdef0123"`,
			`job "test" of pipeline #31 failed (script failure) on main (abcdef0) https://lab.test/-/jobs/9`},
		{"build", `"build_name":"test","build_status":"success","build_failure_reason":"unknown_failure"`,
			`job "test" ended in success`},
		{"push", `"ref":"refs/heads/main","before":"a1","after":"c3","total_commits_count":25,` +
			`"commits":[{"id":"b2","message":"Old"},{"id":"c3","message":"Fix tax\n\nWhy"}]`,
			`ada pushed 25 commits to main (c3) "Fix tax" https://lab.test/-/compare/a1...c3`},
		{"push", `"ref":"refs/heads/old","after":"` + zeros + `"`, `ada deleted old`},
		{"tag_push", `"ref":"refs/tags/v1","before":"` + zeros + `","after":"d4","checkout_sha":"c3"`,
			`ada pushed tag v1 (c3) https://lab.test/-/commit/c3`},
		{"merge_request", `"object_attributes":{"iid":5,"title":"Add a cart","action":"merge",` +
			`"source_branch":"cart","target_branch":"main","url":"https://lab.test/5"}`,
			`ada merged merge request !5 "Add a cart" (cart into main) https://lab.test/5`},
		{"issue", `"object_attributes":{"iid":4,"title":"Slow","action":"open","url":"https://lab.test/4"}`,
			`ada opened issue #4 "Slow" https://lab.test/4`},
		{"note", `"object_attributes":{"note":"Why?","url":"https://lab.test/5#n"},"merge_request":{"iid":5}`,
			`ada commented on merge request !5: "Why?" https://lab.test/5#n`},
		{"note", `"object_attributes":{"note":"Nice","action":"update"},"commit":{"id":"abcdef0123"}`,
			`ada edited a comment on commit (abcdef0): "Nice"`},
		{"deployment", `"status":"failed","environment":"live","short_sha":"abcdef01",` +
			`"deployable_url":"https://lab.test/j","commit_url":"https://lab.test/c"`,
			`deployment (abcdef0) to live failed https://lab.test/j`},
		{"deployment", `"status":"running","deployable_url":null,"commit_url":"https://lab.test/c"`,
			`deployment is running https://lab.test/c`},
		{"release", `"tag":"v2","action":"create","url":"https://lab.test/v2"`,
			`release v2 created https://lab.test/v2`},
		{"wiki_page", `"object_attributes":{"title":"Home","action":"create"}`, `wiki page "Home" created by ada`},
	} {
		p := read(t, `{"object_kind":"`+c.kind+`","user":{"username":"ada"},`+
			`"project":{"path_with_namespace":"acme/shop","web_url":"https://lab.test"},`+c.fields+`}`,
			gitlabHeader, "Some Hook")
		if p.Summary != "acme/shop: "+c.want || strings.Contains(p.Note, "hunter2") {
			t.Errorf("%s: got %q, want %q", c.kind, p, c.want)
		}
	}
	if p := read(t, `{"text":"From a template"}`, gitlabHeader, "Push Hook"); p.Summary != "From a template" {
		t.Errorf("got %q", p)
	}
}

func TestAFailedBuildIsToldFromOtherNews(t *testing.T) {
	for _, c := range []struct {
		header, event, body string
		want                bool
	}{
		{githubHeader, "workflow_run", `{"workflow_run":{"conclusion":"timed_out"}}`, true},
		{githubHeader, "check_run", `{"check_run":{"conclusion":"success"}}`, false},
		{githubHeader, "status", `{"state":"error"}`, true},
		{githubHeader, "deployment_status", `{"deployment_status":{"state":"failure"}}`, true},
		{githubHeader, "push", `{"state":"failure"}`, false},
		{gitlabHeader, "Pipeline Hook", `{"object_attributes":{"status":"failed"}}`, true},
		{gitlabHeader, "Job Hook", `{"build_status":"failed"}`, true},
		{gitlabHeader, "Job Hook", `{"build_status":"running"}`, false},
	} {
		header := http.Header{}
		header.Set(c.header, c.event)
		if reportsFailure(header, []byte(c.body)) != c.want {
			t.Errorf("%s %s: want %v", c.event, c.body, c.want)
		}
	}
}
