-- Some sentences of memories that are in force, with what detection reads of each but its text.
-- In: :ids, a JSON array. Out: a row a sentence.
SELECT sentence.*, at, origin, conversation, chain,
       EXISTS (SELECT 1 FROM sentence AS other WHERE other.node_id = node.id AND other.id <> sentence.id) AS has_others
FROM json_each(:ids) AS wanted CROSS JOIN sentence ON sentence.id = wanted.value CROSS JOIN node ON node.id = node_id
WHERE forgotten_at IS NULL AND coalesce(valid_until > unixepoch(), 1)
