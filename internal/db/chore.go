package db

// Chore is background work that is recorded in the database, so that it survives a crash.
type Chore string

const (
	// Restored is pending in data that came from a backup or an export, whose boards may have had later writes
	// elsewhere.
	Restored Chore = "restored"
	purging  Chore = "purge"
)

const addChoreSQL = `INSERT INTO chores (name, stamp) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET stamp = $2`

// PendingChore returns a version to give to FinishChore, or 0 if the chore is not pending.
func (tx *Tx) PendingChore(chore Chore) int64 {
	return Value[int64](tx, `SELECT stamp FROM chores WHERE name = $1`, string(chore))
}

// FinishChore deletes a chore, unless it has been added again since PendingChore gave this version.
func (tx *Tx) FinishChore(chore Chore, version int64) {
	tx.Exec(`DELETE FROM chores WHERE name = $1 AND stamp = $2`, string(chore), version)
}
