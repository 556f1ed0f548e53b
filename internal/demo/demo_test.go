package demo_test

import (
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/demo"
	"aboard/internal/wire"
)

func TestTheScenePlaysToItsEndOnceThePersonAnswers(t *testing.T) {
	b := boardtest.Start(t)
	var out strings.Builder
	scene := &demo.Scene{URL: b.URL(), Key: b.Key, Human: "ada", Out: &out}
	ended := make(chan error, 1)
	go func() { ended <- scene.Play(t.Context()) }()

	flags := func() int { return len(boardtest.As[wire.Messages](b.Owner.Do("GET /v1/flags", nil)).Messages) }
	boardtest.Eventually(t, "the reviewer is blocked", func() bool { return flags() == 1 || len(ended) == 1 })
	b.Owner.Post("shop", "@scripted-reviewer Deploy now")
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`holds "migration-028" until`, "words 1, other messages 2, steps 2", "migration-028 is free", "Deploy now",
		`at "laptop:~/shop-refunds on refunds", status "The handler is written; its tests are next"`,
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the scene never said %q:\n%s", want, &out)
		}
	}
	tasks := boardtest.As[wire.Tasks](b.Owner.Do("GET /v1/tasks?state=all", nil)).Tasks
	if len(tasks) != 3 || tasks[0].Task.State != wire.TaskDone || tasks[1].Task.Last == nil ||
		tasks[2].Task.State != wire.TaskPending {
		t.Errorf("want a task that is done, one that was left and one that is pending:\n%s", &out)
	}
	if flags() != 0 {
		t.Error("the flag is still open")
	}
}

func TestTheLinkLeadsToTheScene(t *testing.T) {
	got := demo.SignInLink("http://127.0.0.1:1/signin#code=x")
	if want := "http://127.0.0.1:1/signin?next=/c/shop#code=x"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
