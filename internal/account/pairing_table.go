package account

import (
	"encoding/json"

	"aboard/internal/db"
	"aboard/internal/secret"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// pairing is a row of pairings. People on different boards can race for one, and share no lock,
// so each change names the state that it expects and reports whether it was made.
type pairing struct {
	idHash, codeHash string
	request          string
	address          string
	state            string
	board, actor     string // who answered it
	agent            string
	expiresAt        int64
}

const selectPairings = `SELECT id_hash, code_hash, request, address, state, board, actor, agent, expires_at
	FROM pairings `

// Fields lists the columns' destinations.
func (p *pairing) Fields() []any {
	return []any{&p.idHash, &p.codeHash, &p.request, &p.address, &p.state, &p.board, &p.actor, &p.agent, &p.expiresAt}
}

func hashCode(id, code string) string { return secret.Hash(id + " " + secret.FoldShortCode(code)) }

func insertPairing(g *store.GlobalTx, started *wire.PairingStarted, n wire.NewPairing, addr string) {
	request, err := json.Marshal(n)
	g.DB.Check(err)
	g.DB.Exec(`INSERT INTO pairings (id_hash, secret_hash, code_hash, request, address, state, wrong_codes,
		board, actor, agent, expires_at) VALUES ($1, $2, $3, $4, $5, $6, 0, '', '', '', $7)`,
		secret.Hash(started.ID), secret.Hash(started.Secret), hashCode(started.ID, started.Code), string(request),
		addr, wire.PairingWaiting, started.ExpiresAt.UnixMicro())
}

func countPairings(g *store.GlobalTx) int {
	return db.Value[int](g.DB, `SELECT count(*) FROM pairings WHERE expires_at > $1`, g.Now)
}

func pairingWithID(g *store.GlobalTx, id string) *pairing {
	return db.One[pairing](g.DB, selectPairings+`WHERE id_hash = $1 AND expires_at > $2`, secret.Hash(id), g.Now)
}

func pairingWithSecret(g *store.GlobalTx, text string) *pairing {
	return db.One[pairing](g.DB, selectPairings+`WHERE secret_hash = $1 AND expires_at > $2`, secret.Hash(text), g.Now)
}

func (p *pairing) asked(g *store.GlobalTx) (n wire.NewPairing) {
	g.DB.Check(json.Unmarshal([]byte(p.request), &n))
	return n
}

// advance saves the pairing in a new state, unless its state has changed since it was read.
func (p *pairing) advance(g *store.GlobalTx, state string) bool {
	from := p.state
	p.state = state
	return db.Returning[string](g.DB, `UPDATE pairings SET state = $3, board = $4, actor = $5, agent = $6
		WHERE id_hash = $1 AND state = $2 RETURNING state`, p.idHash, from, state, p.board, p.actor, p.agent) != nil
}

// countWrongCode returns how many wrong codes the pairing has now had.
func (p *pairing) countWrongCode(g *store.GlobalTx) int {
	g.DB.Exec(`UPDATE pairings SET wrong_codes = wrong_codes + 1 WHERE id_hash = $1`, p.idHash)
	return db.Value[int](g.DB, `SELECT wrong_codes FROM pairings WHERE id_hash = $1`, p.idHash)
}

func (p *pairing) delete(g *store.GlobalTx) {
	g.DB.Exec(`DELETE FROM pairings WHERE id_hash = $1`, p.idHash)
}

func deleteExpiredPairings(g *store.GlobalTx) {
	g.DB.DeleteSome("pairings", "id_hash", `expires_at <= $1`, g.Now)
}
