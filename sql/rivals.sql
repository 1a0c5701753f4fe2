-- The few earlier memories that a new one is likeliest to conflict with. Every source is bounded, so the
-- cost does not grow with the store.
-- In: the new memory's :id and :namespace_id, its telling :terms, and the :longest text to compare.
-- Out: what detection reads of each, the likeliest first.
WITH
-- The latest chunks that hold each term. A term that few hold says more.
posting AS (
    SELECT chunk.value / 4096 AS id, 1.0 / ln(2 + json_array_length(chunks)) AS weight
    FROM (SELECT (SELECT json_group_array(rowid) FROM (
              SELECT rowid FROM chunk_fts WHERE chunk_fts MATCH '"' || term.value || '"'
              AND rowid < :id * 4096 ORDER BY rowid DESC LIMIT 24
          )) AS chunks FROM json_each(:terms) AS term LIMIT -1 OFFSET 0),  -- Runs each search once.
    json_each(chunks) AS chunk
),
-- Memories with a claim of the same subject and predicate, whatever their words.
same_slot AS (
    SELECT theirs.node_id, 2 FROM claim AS ours CROSS JOIN claim AS theirs
    WHERE ours.node_id = :id AND theirs.id IN (
        SELECT claim.id FROM claim CROSS JOIN node ON node.id = claim.node_id
        WHERE subject = ours.subject AND predicate = ours.predicate AND namespace_id = :namespace_id
          AND node.id < :id
        ORDER BY claim.id DESC LIMIT 6
    )
),
-- The nearest in its cell of the vector index, for an old memory made of common words.
nearby AS (
    SELECT theirs.chunk_id / 4096, 3 FROM sketch AS ours CROSS JOIN sketch AS theirs USING (cell_id)
    WHERE ours.chunk_id = :id * 4096 AND theirs.chunk_id < ours.chunk_id
    ORDER BY theirs.radius * (theirs.radius - ours.radius * pi() * (
        1 - vec_distance_hamming(vec_bit(ours.signs), vec_bit(theirs.signs)) / (4.0 * length(ours.signs))
    )), theirs.chunk_id DESC LIMIT 2
),
likeliest AS (
    SELECT id, sum(weight) AS weight
    FROM (SELECT * FROM posting UNION ALL SELECT * FROM same_slot UNION ALL SELECT * FROM nearby)
    GROUP BY id ORDER BY weight DESC, id DESC LIMIT 32
)
SELECT node.id, text, speaker, conversation, origin, at
FROM likeliest CROSS JOIN node USING (id)
WHERE namespace_id = :namespace_id AND forgotten_at IS NULL AND valid_until IS NULL
  AND NOT derived AND kind NOT IN ('run', 'lesson')
  AND length(text) <= :longest AND (SELECT valid_until IS NULL FROM node WHERE id = :id)
ORDER BY weight DESC, id DESC LIMIT 7
