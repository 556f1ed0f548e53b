package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"

	"aboard/internal/wire"
)

// turnID finds ids in the data's evidence, which sometimes has several in one string.
var turnID = regexp.MustCompile(`D\d+:\d+`)

// adversarial is the category of questions that have no answer.
const adversarial = 5

type sample struct {
	Conversation map[string]json.RawMessage
	// Observation has, for each session and speaker, pairs of a sentence and its turns.
	Observation map[string]map[string][][2]any
	QA          []struct {
		Question string
		Evidence []string
		Category int
	}
}

func (b *bench) locomo(ctx context.Context, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var samples []sample
	if err := json.Unmarshal(data, &samples); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var transcript, facts mean
	for _, s := range samples {
		c, err := b.newBoard(ctx)
		if err != nil {
			return err
		}
		turns := map[string][]string{}
		for session := 1; s.Conversation[fmt.Sprint("session_", session)] != nil; session++ {
			if err := s.replay(ctx, c, session, turns); err != nil {
				return err
			}
		}
		if err := s.ask(ctx, c, turns, &transcript, &facts); err != nil {
			return err
		}
	}
	fmt.Printf("transcript, recall@10  %s questions\nfacts, recall@10       %s questions\n", &transcript, &facts)
	return nil
}

// replay posts a session and saves its observations, noting the turns that each id stands for.
func (s sample) replay(ctx context.Context, c *testBoard, session int, turns map[string][]string) error {
	var said []struct {
		Speaker, Text string
		ID            string `json:"dia_id"`
	}
	if err := json.Unmarshal(s.Conversation[fmt.Sprint("session_", session)], &said); err != nil {
		return err
	}
	for _, turn := range said {
		message, err := c.post(ctx, turn.Speaker, turn.Text)
		if err != nil {
			return err
		}
		turns[message.ID] = []string{turn.ID}
	}
	observed := s.Observation[fmt.Sprintf("session_%d_observation", session)]
	for _, speaker := range slices.Sorted(maps.Keys(observed)) {
		agent, err := c.agent(ctx, speaker)
		if err != nil {
			return err
		}
		for _, fact := range observed[speaker] {
			saved, err := agent.Remember(ctx, wire.Remember{Text: fmt.Sprint(fact[0])})
			if err != nil {
				return err
			}
			turns[saved.Memory.ID] = append(turns[saved.Memory.ID], turnID.FindAllString(fmt.Sprint(fact[1]), -1)...)
		}
	}
	return nil
}

func (s sample) ask(ctx context.Context, c *testBoard, turns map[string][]string, transcript, facts *mean) error {
	for _, qa := range s.QA {
		evidence := turnID.FindAllString(fmt.Sprint(qa.Evidence), -1)
		if qa.Category == adversarial || len(evidence) == 0 {
			continue
		}
		messages, err := c.search(ctx, qa.Question)
		if err != nil {
			return err
		}
		recalled, err := c.owner.Recall(ctx, wire.RecallQuery{Q: qa.Question, Limit: new(top)})
		if err != nil {
			return err
		}
		var said, known []string
		for _, m := range messages {
			said = append(said, turns[m.ID]...)
		}
		for _, m := range recalled.Memories {
			known = append(known, turns[m.ID]...)
		}
		transcript.add(fraction(evidence, said))
		facts.add(fraction(evidence, known))
	}
	return nil
}

func fraction(wanted, got []string) float64 {
	var found mean
	for _, id := range wanted {
		found.check(slices.Contains(got, id))
	}
	return found.sum / found.count
}
