package search

import (
	"context"
	"errors"
	"sync"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
)

const (
	indexEvery = time.Second
	// A corpus that gains more than burst texts in one round is left alone, so that
	// indexing does not compete with the writers, until maxBacklog have piled up.
	burst      = 200
	maxBacklog = 16 << 10
	// searchSlack is the most unindexed texts that a search reads, rather than indexing them first.
	searchSlack = 256
)

// backlog counts what this node has written to each corpus. It only decides
// when to index: a search finds every text whether or not that has happened.
type backlog struct {
	mu     sync.Mutex
	counts map[Corpus]*backlogCount
}

type backlogCount struct{ total, thisRound int }

func (b *backlog) add(corpus Corpus) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.counts == nil {
		b.counts = map[Corpus]*backlogCount{}
	}
	if b.counts[corpus] == nil {
		b.counts[corpus] = &backlogCount{}
	}
	b.counts[corpus].total++
	b.counts[corpus].thisRound++
}

// takeDue ends a round, and returns the corpora to index now.
func (b *backlog) takeDue() (corpora []Corpus) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for corpus, count := range b.counts {
		if count.thisRound <= burst || count.total >= maxBacklog {
			corpora = append(corpora, corpus)
			delete(b.counts, corpus)
		}
		count.thisRound = 0
	}
	return corpora
}

// Written has a corpus indexed soon after the transaction, which added a text to it, commits.
func (s *Service) Written(tx *board.Tx, corpus Corpus) {
	tx.DB.AfterCommit(func() { s.backlog.add(corpus) })
}

// indexDue is one round of indexing. A corpus that fails does not hold up the others.
func (s *Service) indexDue(ctx context.Context) (err error) {
	for _, corpus := range s.backlog.takeDue() {
		err = errors.Join(err, s.CatchUp(ctx, corpus, indexSlack))
	}
	return err
}

// Refresh indexes a long backlog before a search. If it cannot, the search reads that instead.
func (s *Service) Refresh(ctx context.Context, corpus Corpus) {
	err := s.CatchUp(ctx, corpus, searchSlack)
	if err != nil {
		s.backlog.add(corpus) // A rebuild goes on after its caller has given up.
	}
	s.core.Report(ctx, "index for search", err)
}

// CatchUp indexes batch after batch, with other writes in between, until at most slack texts are left.
func (s *Service) CatchUp(ctx context.Context, corpus Corpus, slack int) error {
	var behind bool
	err := s.core.Store.DB.Read(ctx, func(tx *db.Tx) error {
		behind = corpus.Behind(tx, slack)
		return nil
	})
	for err == nil && behind {
		err = s.core.Store.DB.WriteBackground(ctx, corpus.Board, func(tx *db.Tx) error {
			corpus.Advance(tx)
			behind = corpus.Behind(tx, slack)
			return nil
		})
	}
	return err
}
