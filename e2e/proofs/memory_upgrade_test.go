//go:build unix

package proofs

import (
	"strings"
	"testing"

	"aboard/internal/wire"
)

func TestAnUpgradeGivesEachMemoryItsAuthorsProject(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	check(t, s.importFile(t, unzip(t, "testdata/schema-4/export.jsonl.gz")))
	cl := startCluster(t, s, 1)
	_, code, _ := strings.Cut(strings.TrimSpace(s.mustAdmin(t, "link")), "#code=")
	ada := cl.client(must(cl.client("").Verify(t.Context(), code))(t).Session)
	projects := map[string]string{}
	for _, m := range must(ada.Recall(t.Context(), wire.RecallQuery{}))(t).Memories {
		projects[m.By] = m.Project
	}
	if project, found := projects["ada"]; !found || project != "" || projects["claude-shop"] != "shop" {
		t.Errorf("the projects are %q", projects)
	}
}
