//go:build unix

package proofs

import (
	"testing"

	"aboard/internal/wire"
)

func TestAnUpgradeGivesEachMemoryItsAuthorsProject(t *testing.T) {
	t.Parallel()
	_, ada := serveExport(t, "testdata/schema-4/export.jsonl.gz")
	projects := map[string]string{}
	for _, m := range must(ada.Recall(t.Context(), wire.RecallQuery{}))(t).Memories {
		projects[m.By] = m.Project
	}
	if project, found := projects["ada"]; !found || project != "" || projects["claude-shop"] != "shop" {
		t.Errorf("the projects are %q", projects)
	}
}
