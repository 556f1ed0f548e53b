// Package proofs tests that a board loses nothing when it is killed, loses its database, fills its disk, is flooded, or
// moves between database engines.
//
// The tests run real processes of the built program, on SQLite or, with ABOARD_TEST_DATABASE, on PostgreSQL.
// CONTRIBUTING.md describes the long run.
package proofs
