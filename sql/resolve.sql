-- Settle a conflict, or with a NULL :keep open it again.
-- In: its :id, and :keep, which is 'older', 'newer' or 'both'.
UPDATE conflict SET resolution = :keep WHERE id = :id;

-- A memory is overruled from when a rival that was kept over it came, or from its own start.
UPDATE node SET overruled_at = (
    SELECT min(newer.at) FROM conflict_record JOIN node AS newer ON newer.id = newer_id
    WHERE (loser_id = node.id OR winner_id = node.id)
      AND node.id = CASE resolution WHEN 'newer' THEN older_id WHEN 'older' THEN newer_id END
)
WHERE id IN (SELECT loser_id FROM conflict WHERE id = :id UNION SELECT winner_id FROM conflict WHERE id = :id);
