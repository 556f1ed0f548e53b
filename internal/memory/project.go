package memory

import (
	"cmp"
	"slices"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/search"
	"aboard/internal/wire"
)

// reordered is how many of a question's best matches are put in order by project. It does not depend on the page
// asked for, so that pages neither overlap nor skip.
const reordered = 200

// project is the caller's, with the id of its channel if it has one.
type project struct{ name, channel string }

func projectOf(op *board.Op) project {
	p := project{name: op.Me().Project}
	if home, _ := op.ProjectChannel(p.name); home != nil {
		p.channel = home.ID
	}
	return p
}

// ownSQL is true for a memory of the project with the name $1 and the channel $2.
const ownSQL = `(project = $1 OR place = $2)`

// newest returns the seqs of memories of these kinds in these places: the project's own, those of no project, and
// then the rest, each newest first. A caller with no project gets just the newest first.
func (p project) newest(tx *board.Tx, places, kinds []string, limit int) []int64 {
	if p.name == "" {
		return newest(tx, places, kinds, limit)
	}
	return db.Values[int64](tx.DB, `SELECT seq FROM memories
		WHERE place = ANY($3) AND kind = ANY($4) AND forgotten_at = 0
		ORDER BY CASE WHEN `+ownSQL+` THEN 0 WHEN project = '' THEN 1 ELSE 2 END, seq DESC LIMIT $5`,
		p.name, p.channel, places, kinds, limit)
}

// needs is how many results of a question's ranking favour needs for a page.
func (p project) needs(page search.Page) int {
	if p.name == "" {
		return page.Needs()
	}
	return max(page.Needs(), reordered)
}

// favour gives the first count of a question's ranking, with the project's memories moved ahead of any
// that have no more of the question's words. Its best one also passes those that have a few more.
func (p project) favour(tx *board.Tx, ranking []int64, question string, count int) []int64 {
	if p.name == "" || len(ranking) < 2 {
		return ranking
	}
	best := ranking[:min(len(ranking), reordered)]
	mine := db.Values[int64](tx.DB, `SELECT seq FROM memories WHERE board = $3 AND seq = ANY($4) AND `+ownSQL,
		p.name, p.channel, tx.BoardID, best)
	var own, others, merged []int64
	for _, seq := range best {
		if slices.Contains(mine, seq) {
			own = append(own, seq)
		} else {
			others = append(others, seq)
		}
	}
	matched := matchCounter(tx, question)
	passes := func(seq, other int64, first bool) bool {
		if slices.Index(best, seq) < slices.Index(best, other) {
			return true
		}
		lacking := matched(other) - matched(seq)
		return lacking <= 0 || first && 3*lacking <= matched(other)+1
	}
	for len(own) > 0 && len(others) > 0 && len(merged) < count {
		if passes(own[0], others[0], len(own) == len(mine)) {
			merged, own = append(merged, own[0]), own[1:]
		} else {
			merged, others = append(merged, others[0]), others[1:]
		}
	}
	return slices.Concat(merged, own, others, ranking[len(best):])
}

// matchCounter returns a function that says how many of a question's words the memory at a seq has.
func matchCounter(tx *board.Tx, question string) func(seq int64) int {
	asked, counts := termsOf(question), map[int64]int{}
	return func(seq int64) int {
		if _, counted := counts[seq]; !counted {
			m := listBySeq(tx, []int64{seq})[0]
			held := termsOf(m.Title + " " + m.Text + " " + m.tags + " " + m.source)
			counts[seq] = 0
			for term := range asked {
				if held[term] {
					counts[seq]++
				}
			}
		}
		return counts[seq]
	}
}

// sortForProject puts a project's own memories first, and then those of no project.
func sortForProject(memories []*Memory, name string) {
	distance := func(m *Memory) int {
		switch m.Project {
		case name:
			return 0
		case "":
			return 1
		}
		return 2
	}
	slices.SortStableFunc(memories, func(a, b *Memory) int { return cmp.Compare(distance(a), distance(b)) })
}

// known returns the memory that a draft would repeat or rewrite, or nil. That is the first that a recall by title
// gives, unless it is another project's: the board is everyone's place, so there each project has its own "Use pnpm"
// and its own "Setup". read says that the caller has read the page that it means to rewrite.
func known(tx *board.Tx, draft *Memory, read bool) *Memory {
	same := sameAs(tx, []string{draft.Place.ID}, draft)
	if len(same) == 0 {
		return nil
	}
	first := same[0]
	shared := draft.Place.Scope != wire.ScopeBoard && !draft.imported()
	if shared || read || first.Project == draft.Project || first.Project == "" ||
		draft.Project == "" && len(same) == 1 {
		return first
	}
	return nil
}
