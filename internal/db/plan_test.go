package db

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// growSQL copies every row 200 times over three boards, and analyses the tables.
// PostgreSQL plans by their statistics, and any plan will do for a table of one page.
const growSQL = `DO $$ DECLARE t record; BEGIN
	FOR t IN SELECT table_name AS name, string_agg(CASE
			WHEN data_type = 'bigint'
				THEN format('CASE WHEN %1$I BETWEEN 1 AND 1e17 THEN %1$I + copy * 1000 ELSE %1$I END', column_name)
			WHEN data_type <> 'text' THEN quote_ident(column_name)
			WHEN column_name = 'board' AND table_name NOT IN ('actors', 'channels') THEN 'board || copy % 3'
			ELSE format($f$coalesce(nullif(%I, '') || copy, '')$f$, column_name) END,
			', ' ORDER BY ordinal_position) AS columns
		FROM information_schema.columns
		WHERE table_schema = current_schema() AND table_name <> 'schema_versions' GROUP BY 1
	LOOP
		EXECUTE format('INSERT INTO %1$I SELECT %2$s FROM %1$I, generate_series(1, 200) copy
			ON CONFLICT DO NOTHING; ANALYZE %1$I', t.name, t.columns);
	END LOOP;
END $$`

// Record notes each distinct statement from now on. The function that it
// returns gives their plans, one line a step. Call it before d is in use.
func (d *DB) Record() (plans func() (map[string][]string, error)) {
	r := &recorder{engine: d.engine}
	d.engine = r
	return func() (map[string][]string, error) {
		s, err := r.engine.write("")
		if err != nil {
			return nil, err
		}
		defer s.rollback()
		if pg, ok := s.(*pgSession); ok {
			if _, err := pg.conn.Exec(pg.ctx, "BEGIN; "+growSQL); err != nil {
				return nil, err
			}
		}
		all := map[string][]string{}
		for query, args := range r.seen.Range {
			all[query.(string)], err = plan(s, query.(string), args.([]any))
			if err != nil {
				return nil, wrapQueryError(query.(string), err)
			}
		}
		return all, nil
	}
}

func plan(s session, query string, args []any) (steps []string, err error) {
	pg, ok := s.(*pgSession)
	if !ok {
		err = s.query("EXPLAIN QUERY PLAN "+query, args, func(scan func(...any) error) error {
			steps = append(steps, "")
			return scan(new(int), new(int), new(int), &steps[len(steps)-1])
		})
		return steps, err
	}
	// The server plans a statement once for any arguments, so nulls will do.
	nulls := ""
	if len(args) > 0 {
		nulls = "(NULL" + strings.Repeat(", NULL", len(args)-1) + ")"
	}
	script := fmt.Sprintf("PREPARE p AS %s; EXPLAIN (COSTS OFF) EXECUTE p%s; DEALLOCATE p", query, nulls)
	results, err := pg.conn.Conn().PgConn().Exec(pg.ctx, script).ReadAll()
	if err != nil {
		return nil, err
	}
	for _, row := range results[1].Rows {
		line := strings.TrimPrefix(strings.TrimSpace(string(row[0])), "->  ")
		if strings.HasPrefix(line, "Index Cond:") {
			steps[len(steps)-1] += " " + line
		} else {
			steps = append(steps, line)
		}
	}
	return steps, nil
}

type recorder struct {
	engine
	seen sync.Map
}

func (r *recorder) read(ctx context.Context) (session, error) {
	s, err := r.engine.read(ctx)
	return recorded{s, r}, err
}

func (r *recorder) write(key string) (session, error) {
	s, err := r.engine.write(key)
	return recorded{s, r}, err
}

type recorded struct {
	session
	by *recorder
}

func (s recorded) exec(query string, args []any) error {
	s.by.seen.Store(query, args)
	return s.session.exec(query, args)
}

func (s recorded) query(query string, args []any, row func(func(...any) error) error) error {
	s.by.seen.Store(query, args)
	return s.session.query(query, args, row)
}
