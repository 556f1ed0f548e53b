package store

import (
	"hash/crc32"
	"reflect"
	"strconv"
	"strings"
)

// changeLog says which cached keys a board's last few commits changed. Without it, two nodes that take
// turns to write would each read every hand again, under the board's lock.
//
// It has a line for each commit, the newest last: the write version before it, and then the keys' hashes.
type changeLog string

// maxChangeLog keeps the board's row small enough for PostgreSQL to store it in place.
const maxChangeLog = 1500

type keyHash uint32

func (*cache[S, V]) hash(key string) keyHash {
	return keyHash(crc32.ChecksumIEEE([]byte(reflect.TypeFor[V]().String() + key)))
}

// since returns the keys that have changed since a write version, if the log goes back that far.
func (l changeLog) since(version int64) (keys []keyHash, known bool) {
	start := strconv.FormatInt(version, 36)
	for line := range strings.Lines(string(l)) {
		fields := strings.Fields(line)
		known = known || fields[0] == start
		if !known {
			continue
		}
		for _, field := range fields[1:] {
			key, _ := strconv.ParseUint(field, 36, 32) // A node wrote it.
			keys = append(keys, keyHash(key))
		}
	}
	return keys, known
}

// nextChangeLog returns the log with this transaction's line, less the oldest lines that no longer fit.
func (tx *Tx) nextChangeLog() changeLog {
	if !tx.DB.Shared() {
		return ""
	}
	changes := &tx.row.cache
	line := strconv.AppendInt(nil, changes.found.write, 36)
	for key, change := range changes.pending {
		if change.changed && key.cache.scope() == activityScope {
			line = strconv.AppendUint(append(line, ' '), uint64(key.cache.hash(key.key)), 36)
		}
	}
	log := string(changes.log) + string(line) + "\n"
	for len(log) > maxChangeLog {
		_, log, _ = strings.Cut(log, "\n")
	}
	return changeLog(log)
}
