package account_test

import (
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
)

type M = boardtest.M

func TestAnAgentHasALimitOfTokens(t *testing.T) {
	b := boardtest.Start(t)
	b.Join("scout")
	for range 99 {
		b.Owner.Do("POST /v1/agents/scout/tokens", nil).Is(201)
	}
	b.Owner.Do("POST /v1/agents/scout/tokens", nil).Refused(409, fault.Conflict)
}

// copyOwner adds so many actors that are like the owner, but for the board and the person that these expressions give.
func copyOwner(b *boardtest.Board, copies int, board, person string) {
	b.Exec(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1)
		INSERT INTO actors (id, board, handle, person, role, project, lead, scopes, sponsor, pending, created_at,
			retired_at)
		SELECT 'copy' || n, `+board+`, 'copy' || n, `+person+`, '', '', lead, scopes, id, pending, created_at, 0
		FROM numbers, actors WHERE handle = 'ada'`, copies)
}

func TestABoardHasALimitOfActors(t *testing.T) {
	b := boardtest.Start(t)
	copyOwner(b, 9998, "board", "''")
	b.Join("last")
	b.Bearer(b.Key).Do("POST /v1/join", M{"handle": "extra"}).Refused(409, fault.Conflict)
	b.Owner.Do("POST /v1/agents", M{"handle": "extra"}).Refused(409, fault.Conflict)
	b.Owner.Do("POST /v1/invites", M{"email": "extra@example.test"}).Refused(409, fault.Conflict)
	b.Owner.Do("DELETE /v1/agents/last", nil).OK()
	b.Join("extra")
}

func TestAPersonHasALimitOfBoards(t *testing.T) {
	b := boardtest.Start(t)
	other := b.Another("grace")
	copyOwner(b, 99, "'board' || n", "person")
	other.Owner.Do("POST /v1/invites", M{"email": "ada@example.test"}).Refused(409, fault.Conflict)
}
