package board

import (
	"context"
	"errors"
	"sync"
	"time"

	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/search"
)

const (
	indexEvery = time.Second
	// A corpus that gains more than burst texts in one round is left alone, so that
	// indexing does not compete with the writers, until maxBacklog have piled up.
	burst      = 200
	maxBacklog = 16 * search.Batch
	// searchSlack is the most unindexed texts that a search reads, rather than indexing them first.
	searchSlack = 256
)

// indexer counts what this node has written to each corpus. It only decides
// when to index: a search finds every text whether or not that has happened.
type indexer struct {
	mu      sync.Mutex
	backlog map[search.Corpus]*backlog
}

type backlog struct{ total, thisRound int }

func (x *indexer) note(corpus search.Corpus) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.backlog == nil {
		x.backlog = map[search.Corpus]*backlog{}
	}
	if x.backlog[corpus] == nil {
		x.backlog[corpus] = &backlog{}
	}
	x.backlog[corpus].total++
	x.backlog[corpus].thisRound++
}

// due ends a round, and returns the corpora to index now.
func (x *indexer) due() (corpora []search.Corpus) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for corpus, b := range x.backlog {
		if b.thisRound <= burst || b.total >= maxBacklog {
			corpora = append(corpora, corpus)
			delete(x.backlog, corpus)
		}
		b.thisRound = 0
	}
	return corpora
}

// indexDue is one round of indexing. A corpus that fails does not hold up the others.
func (core *Core) indexDue(ctx context.Context) (err error) {
	for _, corpus := range core.index.due() {
		err = errors.Join(err, core.catchUp(ctx, corpus, search.Slack))
	}
	return err
}

// catchUp indexes batch after batch, with other writes in between, until at most slack texts are left.
func (core *Core) catchUp(ctx context.Context, corpus search.Corpus, slack int) error {
	var behind bool
	err := core.store.Read(ctx, func(tx *db.Tx) error {
		behind = corpus.Behind(tx, slack)
		return nil
	})
	for err == nil && behind {
		err = core.store.WriteBackground(ctx, corpus.Board, func(tx *db.Tx) error {
			corpus.Advance(tx)
			behind = corpus.Behind(tx, slack)
			return nil
		})
	}
	return err
}

func (s *scene) written(corpus search.Corpus) {
	s.tx.AfterCommit(func() { s.core.index.note(corpus) })
}

// messageWritten follows every new message, in its transaction.
func (s *scene) messageWritten(*message.Message) { s.written(search.Transcript(s.board.ID)) }

// messageErasing comes just before a message loses its text.
func (s *scene) messageErasing(m *message.Message) { search.Transcript(s.board.ID).Remove(s.tx, m.Seq) }
