-- The project that its author was in, or '' for a person or an agent with none.
ALTER TABLE memories ADD COLUMN project {{.Text}} DEFAULT '';
UPDATE memories SET project = a.project FROM actors a WHERE a.id = memories.author AND a.project <> '';

DROP INDEX memories_by_place;
CREATE INDEX memories_by_place ON memories (place, kind, seq, project) WHERE forgotten_at = 0;
-- The pages that were imported from each file.
CREATE INDEX memories_by_source ON memories (place, source) WHERE kind = 'page' AND source <> '';
