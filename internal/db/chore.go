package db

// Chore is work that this copy of the data owes, and that must outlast a crash.
type Chore string

const (
	// Restored is owed by data that came from a backup or an export: its boards may have gone on elsewhere since.
	Restored Chore = "restored"
	purging  Chore = "purge"
)

const oweSQL = `INSERT INTO chores (name, stamp) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET stamp = $2`

// Owed returns a stamp to give to Done, or 0 if the chore is not owed.
func (tx *Tx) Owed(chore Chore) int64 {
	return Value[int64](tx, `SELECT stamp FROM chores WHERE name = $1`, string(chore))
}

// Done strikes a chore off, unless it has been asked for again since Owed gave this stamp.
func (tx *Tx) Done(chore Chore, stamp int64) {
	tx.Exec(`DELETE FROM chores WHERE name = $1 AND stamp = $2`, string(chore), stamp)
}
