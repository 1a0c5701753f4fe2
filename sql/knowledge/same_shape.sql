-- The latest sentences that differ from a new one only in numbers and negation, and were stored
-- before its memory's.
-- In: its :namespace_id, :shape and :node_id, and a :limit. Out: ids.
SELECT id FROM sentence WHERE namespace_id = :namespace_id AND shape = :shape
  AND id < (SELECT min(id) FROM sentence WHERE node_id = :node_id)
ORDER BY id DESC LIMIT :limit
