package db

// Chore is work that this copy of the data owes, and that must outlast a crash.
type Chore string

const (
	// Restored is owed by data that came from a backup or an export: its boards may have gone on elsewhere since.
	Restored Chore = "restored"
	purging  Chore = "purge"
)

const addChoreSQL = `INSERT INTO chores (name, stamp) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET stamp = $2`

// PendingChore returns a stamp to give to Done, or 0 if the chore is not owed.
func (tx *Tx) PendingChore(chore Chore) int64 {
	return Value[int64](tx, `SELECT stamp FROM chores WHERE name = $1`, string(chore))
}

// FinishChore strikes a chore off, unless it has been asked for again since PendingChore gave this stamp.
func (tx *Tx) FinishChore(chore Chore, stamp int64) {
	tx.Exec(`DELETE FROM chores WHERE name = $1 AND stamp = $2`, string(chore), stamp)
}
