package server_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/server"
	"aboard/internal/store"
)

var createTable = regexp.MustCompile(`(?i)CREATE TABLE (?:IF NOT EXISTS )?(\w+)`)

// schemaTables lists the tables that the migrations make on either engine.
func schemaTables(t *testing.T) (names []string) {
	for _, postgres := range []bool{false, true} {
		scripts, err := db.Migrations(postgres)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range createTable.FindAllStringSubmatch(strings.Join(scripts, "\n"), -1) {
			names = append(names, match[1])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func features(t *testing.T) []board.Feature {
	database, err := db.Open(t.Context(), db.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	return server.NewServices(database, server.Options{}).Core.Features
}

// coverageGaps says which tables have no owner, or are left out of a job with no reason given.
func coverageGaps(schema []string, features []board.Feature) (gaps []string) {
	owners, covered := map[string][]store.Table{}, map[string][]string{}
	for _, f := range features {
		for _, table := range f.Tables {
			owners[table.Name] = append(owners[table.Name], table)
			if !slices.Contains(schema, table.Name) {
				gaps = append(gaps, fmt.Sprintf("%s lists %s, which is not in the schema", f.Name, table.Name))
			}
		}
		for _, part := range f.Exports {
			covered["Exported"] = append(covered["Exported"], part.Tables...)
		}
		for _, part := range f.Texts {
			covered["Redacted"] = append(append(covered["Redacted"], part.Table.Name), part.Also...)
		}
		for _, part := range f.Sweeps {
			covered["Swept"] = append(covered["Swept"], part.Tables...)
		}
	}
	for _, name := range schema {
		if len(owners[name]) != 1 {
			gaps = append(gaps,
				fmt.Sprintf("%s is in the Tables of %d features, and not of one", name, len(owners[name])))
			continue
		}
		table := owners[name][0]
		reasons := map[string]string{
			"Exported": table.NotExported, "Redacted": table.NotRedacted, "Swept": table.NotSwept,
		}
		for job, reason := range reasons {
			if slices.Contains(covered[job], name) == (reason != "") {
				gaps = append(gaps, fmt.Sprintf("%s must be %s, or else have Not%s", name, strings.ToLower(job), job))
			}
		}
	}
	return gaps
}

func TestEveryTableIsExportedRedactedAndSweptOrSaysWhyNot(t *testing.T) {
	for _, gap := range coverageGaps(schemaTables(t), features(t)) {
		t.Error(gap)
	}
}

func TestATableThatIsLeftOutIsNoticed(t *testing.T) {
	schema := append(schemaTables(t), "new")
	for want, table := range map[string]store.Table{
		"of 0 features":    {Name: "other"},
		"have NotExported": {Name: "new", NotRedacted: "why", NotSwept: "why"},
		"have NotRedacted": {Name: "new", NotExported: "why", NotSwept: "why"},
		"have NotSwept":    {Name: "new", NotExported: "why", NotRedacted: "why"},
	} {
		gaps := coverageGaps(schema, append(features(t), board.Feature{Tables: []store.Table{table}}))
		if !strings.Contains(strings.Join(gaps, "\n"), want) {
			t.Errorf("%+v gives %q", table, gaps)
		}
	}
}
