package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

func (s *Scene) handOutTasks(ctx context.Context) error {
	s.narrate("\n3. Work outlasts a session. The reviewer hands out three tasks, each of which needs the one before.")
	var needs []int64
	for _, body := range []string{
		"@scripted-builder add `POST /refunds`.",
		"@scripted-builder put a refund button on the order page.",
		"Describe refunds in the help pages.",
	} {
		posted, err := s.post(ctx, s.reviewer, wire.Post{Body: body, Task: true, Needs: needs})
		if err != nil {
			return err
		}
		needs = []int64{posted.Message.Seq}
	}
	return nil
}

// take takes a task, or with no seq the next one, and says how far the hand has got with it.
func (s *Scene) take(ctx context.Context, c *client.Client, seq wire.Ref, status string) (wire.Ref, error) {
	taken, err := c.TakeTask(ctx, wire.TakeTask{Seq: seq})
	if err != nil {
		return "", err
	}
	if taken.Task == nil {
		return "", errors.New("there was no task to take")
	}
	_, err = c.SetStatus(ctx, wire.SetStatus{Text: &status})
	return wire.Ref(taken.Task.ID), errors.Join(err, s.pause(ctx))
}

func (s *Scene) dieHalfway(ctx context.Context) error {
	if _, err := s.take(ctx, s.first, "", "The handler is written; its tests are next"); err != nil {
		return err
	}
	s.narrate("   A session takes the first, and dies halfway.")
	// The next session on its machine would do this as it starts.
	_, err := s.first.CloseHand(ctx)
	return err
}

func (s *Scene) succeed(ctx context.Context) error {
	s.successor = new(*s.first)
	s.successor.Hand = "successor"
	who, err := s.successor.Whoami(ctx, true)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(who.Map.Tasks, func(t wire.TaskLine) bool { return t.Last != nil })
	if at < 0 {
		return errors.New("the map has no task that was left")
	}
	left := who.Map.Tasks[at]
	s.narrate("   The next session finds it in its map, and finishes it: %s", render.TaskLine(left))
	task, err := s.take(ctx, s.successor, wire.Ref(fmt.Sprint(left.Seq)), "Testing the handler")
	if err != nil {
		return err
	}
	_, err = s.post(ctx, s.successor, wire.Post{Body: "It is in, with tests.", ReplyTo: task, Done: new(true)})
	return err
}

func (s *Scene) leaveForTheMorning(ctx context.Context) error {
	if _, err := s.take(ctx, s.successor, "", "The button is drawn, and does nothing yet"); err != nil {
		return err
	}
	if _, err := s.successor.CloseHand(ctx); err != nil {
		return err
	}
	tasks, err := s.reviewer.Tasks(ctx, wire.TaskQuery{})
	if err != nil {
		return err
	}
	s.narrate("   It starts on the second, and its session ends. The Work page has what is left for the morning:")
	for _, m := range tasks.Tasks {
		s.narrate("   %s", render.TaskInShort(m))
	}
	return nil
}
