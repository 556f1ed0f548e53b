package store

// Table declares a table of the schema. Every table must be exported to admins, covered by
// redaction and swept, by some feature. Where it is not, the matching field says why.
type Table struct {
	Name                               string
	NotExported, NotRedacted, NotSwept string
}

// Reasons that many tables share.
const (
	NoText      = "it holds nothing that anyone wrote"
	Bookkeeping = "it is bookkeeping, and no part of what was said"
	History     = "it is history, which is kept"
	Bounded     = "it does not grow with use"
)

// Tables lists the tables whose SQL is in this package or in package db.
var Tables = []Table{
	{Name: "settings", NotExported: Bookkeeping, NotRedacted: NoText, NotSwept: Bounded},
	{Name: "chores", NotExported: Bookkeeping, NotRedacted: NoText, NotSwept: Bounded},
	{Name: "boards", NotRedacted: NoText, NotSwept: History},
	{Name: "people", NotExported: "a person belongs to no one board", NotRedacted: NoText, NotSwept: History},
	{Name: "actors", NotRedacted: "it holds only names", NotSwept: History},
	{Name: "credentials", NotExported: "it holds the hashes of secrets", NotRedacted: NoText},
	{Name: "channels", NotSwept: History},
	{Name: "follows", NotExported: Bookkeeping, NotRedacted: NoText, NotSwept: "a read mark never expires"},
	{Name: "messages", NotSwept: History},
	{Name: "flags", NotExported: "a message says so itself", NotRedacted: NoText, NotSwept: "closing one deletes it"},
	{Name: "idempotency", NotExported: Bookkeeping, NotRedacted: "it holds only hashes"},
	{Name: "words", NotExported: Bookkeeping, NotRedacted: NoText, NotSwept: "receipts last as long as their message"},
	{Name: "group_words", NotExported: Bookkeeping, NotRedacted: NoText, NotSwept: "they are receipts, as words are"},
	{Name: "inboxes", NotExported: Bookkeeping, NotRedacted: NoText, NotSwept: "it has one row for each actor"},
	{Name: "hands", NotExported: "a status ends within a day"},
	{Name: "hand_words", NotExported: Bookkeeping, NotRedacted: NoText},
	{Name: "seen", NotExported: "an actor's line has its last request", NotRedacted: NoText},
	{Name: "events", NotExported: Bookkeeping, NotRedacted: NoText, NotSwept: "a stream can resume from any seq"},
	{Name: "audit", NotRedacted: "it holds only names and ids", NotSwept: History},
	{Name: "presence", NotExported: Bookkeeping, NotRedacted: NoText, NotSwept: "a row is deleted when its lease ends"},
}
