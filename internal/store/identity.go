package store

import (
	"context"
	"slices"
	"sync"

	"aboard/internal/pubsub"
	"aboard/internal/secret"
)

// Identity is a credential and the actor that it stands for.
type Identity struct {
	Credential Credential // the zero value if the secret is unknown
	Actor      Actor      // the zero value unless it is the token or session of an active actor
}

// Identify looks a secret up. boardID, if not "", picks among a person's boards.
// An agent's identity may come from a cache, so an operation must still check that its token exists.
func (s *Store) Identify(ctx context.Context, text, boardID string) (Identity, error) {
	hash := secret.Hash(text)
	id, generation, cached := s.tokens.get(hash)
	if cached && !id.Credential.expired(s.now().UnixMicro()) {
		return id, nil
	}
	err := s.ReadGlobal(ctx, func(g *GlobalTx) error {
		id = g.IdentityOf(g.FindCredential(text), boardID)
		return nil
	})
	if err == nil && id.Credential.Kind == Token && id.Actor.ID != "" {
		s.tokens.put(hash, id, generation)
	}
	return id, err
}

// IdentityOf returns who a credential, which may be nil, stands for. A session opens each of its
// person's boards: the one asked for, or else the one that it was made for, or else any.
func (g *GlobalTx) IdentityOf(c *Credential, boardID string) (id Identity) {
	if c == nil {
		return id
	}
	id.Credential = *c
	switch c.Kind {
	case Token:
		if a := g.Board(c.Board).Actor(c.Actor); a != nil && a.Active() {
			id.Actor = *a
		}
	case Session:
		actors := g.ListActorsOf(c.Person)
		on := func(board string) int {
			return slices.IndexFunc(actors, func(a *Actor) bool { return a.Board == board })
		}
		if i := on(boardID); i >= 0 {
			id.Actor = *actors[i]
		} else if len(actors) > 0 {
			id.Actor = *actors[max(0, on(c.Board))]
		}
	}
	return id
}

// tokenCache saves an agent's request one transaction. Any revocation empties it.
type tokenCache struct {
	mu         sync.RWMutex
	identities map[string]Identity
	generation int // keeps a lookup that began before a revocation from being cached after it
}

const maxCachedTokens = 20_000

func (t *tokenCache) get(hash string) (id Identity, generation int, found bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	id, found = t.identities[hash]
	return id, t.generation, found
}

func (t *tokenCache) put(hash string, id Identity, generation int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.identities == nil || len(t.identities) >= maxCachedTokens {
		t.identities = map[string]Identity{}
	}
	if generation == t.generation {
		t.identities[hash] = id
	}
}

func (t *tokenCache) clear(pubsub.Signal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.identities = nil
	t.generation++
}
