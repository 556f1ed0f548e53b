package db

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
)

// A migration is a file NNN_name.sql, numbered with no gap, and never edited once released.
// It is a template over a dialect, so that both engines get the same tables.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

type dialect struct {
	Postgres bool
	// Text compares byte by byte on both engines.
	Text string
	// Keyed ends a table of small rows that are found by their primary key.
	Keyed string
}

// dialects is keyed by Postgres.
var dialects = map[bool]dialect{
	false: {Text: `TEXT NOT NULL`, Keyed: "WITHOUT ROWID"},
	true:  {Postgres: true, Text: `TEXT COLLATE "C" NOT NULL`, Keyed: "WITH (fillfactor = 70)"},
}

func migrate(ctx context.Context, pool *sql.DB, engine goose.Dialect) error {
	steps, err := migrations(engine)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(engine, pool, nil, goose.WithGoMigrations(steps...),
		goose.WithTableName("schema_versions"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return NewerFormatError(stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// NewerFormatError refuses data that a later release wrote.
func NewerFormatError(stored, known int64) error {
	return fmt.Errorf("the data has format version %d, from a newer aboard; this one knows up to %d, so upgrade it",
		stored, known)
}

func migrations(engine goose.Dialect) ([]*goose.Migration, error) {
	all, err := Migrations(engine == goose.DialectPostgres)
	var steps []*goose.Migration
	for i, script := range all {
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, script)
			return err
		}}
		steps = append(steps, goose.NewGoMigration(int64(i+1), up, nil))
	}
	return steps, err
}

// Migrations returns the SQL of the migrations, of which the first makes version 1.
func Migrations(postgres bool) ([]string, error) {
	names, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return nil, err
	}
	var all []string
	for _, name := range names {
		file, err := template.ParseFS(migrationFiles, "migrations/"+name.Name())
		if err != nil {
			return nil, err
		}
		var script strings.Builder
		if err := file.Execute(&script, dialects[postgres]); err != nil {
			return nil, err
		}
		all = append(all, script.String())
	}
	return all, nil
}
