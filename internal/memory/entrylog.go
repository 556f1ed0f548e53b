package memory

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"
	"strings"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/stream"
	"aboard/internal/wire"
)

// entryLog is the messages of general and the board-wide memories, in the order in which they were first written.
type entryLog struct {
	tx *board.Tx
	// These are the ids of general and of the board, or "" to leave its entries out.
	channel, place string
}

// newEntryLog takes only the messages if chat is true, only the memories if it is false, and both if it is nil.
func newEntryLog(tx *board.Tx, chat *bool) entryLog {
	log := entryLog{tx: tx}
	if chat == nil || *chat {
		log.channel = tx.ChannelNamed(store.General).ID
	}
	if chat == nil || !*chat {
		log.place = tx.BoardID
	}
	return log
}

const memorySeqsSQL = `SELECT first_seq AS seq FROM memories WHERE place = $2 AND forgotten_at = 0`

func (l entryLog) total() int64 {
	return l.tx.CountMessages(l.channel) + int64(count(l.tx, []string{l.place}, kinds))
}

// page returns the seqs of entries, newest first.
func (l entryLog) page(limit int, offset int64) []int64 {
	return db.Values[int64](l.tx.DB,
		store.ChannelSeqsSQL+` UNION ALL `+memorySeqsSQL+` ORDER BY 1 DESC LIMIT $3 OFFSET $4`,
		l.channel, l.place, limit, offset)
}

// after returns the seqs of the first entries past a seq.
func (l entryLog) after(seq int64, limit int) []int64 {
	return db.Values[int64](l.tx.DB,
		store.ChannelSeqsSQL+` AND seq > $3 UNION ALL `+memorySeqsSQL+` AND first_seq > $3 ORDER BY 1 LIMIT $4`,
		l.channel, l.place, seq, limit)
}

const entrySizesSQL = `SELECT seq, ` + stream.MessageSizeSQL + ` FROM messages WHERE board = $1 AND seq = ANY($2)
	UNION ALL SELECT first_seq, ` + sizeSQL + ` FROM memories
	WHERE place = $1 AND forgotten_at = 0 AND first_seq = ANY($2)`

// seqAt returns the seq after which come just the entries created after a time.
// Times grow with seqs, so a binary search needs no index of its own.
func (l entryLog) seqAt(micros int64) int64 {
	return int64(sort.Search(int(l.tx.Seq()), func(seq int) bool {
		next := loadEntries(l.tx, l.after(int64(seq), 1))
		return len(next) == 0 || next[0].CreatedAt.UnixMicro() > micros
	}))
}

// loadEntries returns the entries with these seqs, in the same order, less any that are gone.
func loadEntries(tx *board.Tx, seqs []int64) []wire.Entry {
	found := map[int64]wire.Entry{}
	for _, m := range slices.DeleteFunc(tx.ListMessages(seqs), (*store.Message).Deleted) {
		found[m.Seq] = messageEntry(tx.BoardID, m, tx.Actor(m.Author).Handle)
	}
	if len(found) < len(seqs) {
		for _, m := range db.All[Memory](tx.DB,
			selectMemories+`WHERE place = $1 AND forgotten_at = 0 AND first_seq = ANY($2)`, tx.BoardID, seqs) {
			found[m.FirstSeq] = memoryEntry(tx, m)
		}
	}
	entries := []wire.Entry{}
	for _, seq := range seqs {
		if entry, ok := found[seq]; ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

func messageEntry(boardID string, m *store.Message, author string) wire.Entry {
	entry := wire.Entry{
		ID: m.ID, BoardID: boardID, Seq: m.Seq, Content: m.Body, Tags: slices.Clone(m.Tags), IsChat: true,
		Source: new(cmp.Or(m.Source, author)), CreatedAt: db.Time(m.CreatedAt),
	}
	if !slices.Contains(entry.Tags, wire.TagChat) {
		entry.Tags = append(entry.Tags, wire.TagChat)
	}
	return entry
}

func memoryEntry(tx *board.Tx, m *Memory) wire.Entry {
	entry := wire.Entry{
		ID: m.ID, BoardID: tx.BoardID, Seq: m.FirstSeq, Content: m.Text, CreatedAt: db.Time(m.CreatedAt),
	}
	if m.Kind == wire.KindNote {
		entry.Source, entry.Tags = m.labels()
		return entry
	}
	entry.Source, entry.Tags = new(tx.Actor(m.Editor).Handle), []string{m.Kind}
	if m.Kind == wire.KindPage {
		entry.Content = "# " + m.Title + "\n\n" + m.Text
	}
	return entry
}

// Entries gives a page of general and the board-wide memories, newest first. chat, if set, picks one of the two.
// A large page has only its first items, and rest loads the others, less any that are gone by then.
func (s *Service) Entries(
	ctx context.Context, c board.Caller, chat *bool, limit int, offset int64,
) (page *wire.Listing[wire.Entry], rest iter.Seq2[[]wire.Entry, error], err error) {
	var first []int64
	var later [][]int64
	page, err = board.Read(ctx, s.core, c.Quiet(), board.Readers,
		func(op *board.Op, page *wire.Listing[wire.Entry]) error {
			log := newEntryLog(op.Tx, chat)
			first, later = split(op.Tx, log.page(limit, offset), entrySizesSQL)
			*page = wire.Listing[wire.Entry]{
				Items: loadEntries(op.Tx, first), Total: log.total(), Limit: limit, Offset: offset,
			}
			return nil
		})
	load := func(op *board.Op, seqs []int64) []wire.Entry { return loadEntries(op.Tx, seqs) }
	return page, loadParts(ctx, s.core, c, later, load), err
}

// AddEntry posts in general if the entry is tagged chat, and otherwise adds a board-wide note.
func (s *Service) AddEntry(ctx context.Context, c board.Caller, e wire.NewEntry, key string) (*wire.Entry, error) {
	if err := board.Posters(c); err != nil {
		return nil, err
	}
	if slices.Contains(e.Tags, wire.TagChat) {
		return s.addChat(ctx, c.Quiet(), e, key)
	}
	draft, err := NewNote(e.Content, e.Source, e.Tags)
	if err != nil {
		return nil, err
	}
	return board.Write(ctx, s.core, c.Quiet(), board.Posters, func(op *board.Op, entry *wire.Entry) error {
		*entry = memoryEntry(op.Tx, s.AddNote(op.Tx, draft, c.ActorID, ""))
		return nil
	})
}

func (s *Service) addChat(ctx context.Context, c board.Caller, e wire.NewEntry, key string) (*wire.Entry, error) {
	if err := checkLabels(e.Source, e.Tags, e.AllowSecret); err != nil {
		return nil, err
	}
	d, err := board.NewDraft(store.General, wire.Post{Body: strings.TrimSpace(e.Content), AllowSecret: e.AllowSecret},
		key)
	if err != nil {
		return nil, err
	}
	d.AnswersAll = true // Nothing is ever shown to a client of this API, so its reply would otherwise answer nothing.
	d.Message.Tags = e.Tags
	if e.Source != nil {
		d.Message.Source = *e.Source
	}
	return board.Write(ctx, s.core, c, board.Posters, func(op *board.Op, entry *wire.Entry) error {
		var posted wire.Posted
		if err := op.Post(d, &posted); err != nil {
			return err
		}
		*entry = messageEntry(op.BoardID, op.Message(posted.Message.Seq), c.Handle)
		return nil
	})
}
