-- The next sentences with a vector of some memories, in their order. A sentence's id is no safe
-- bookmark, as it is given out again after a purge.
-- In: the :memories as a JSON array, the :node_id and :start to go on after, and a :limit.
-- Out: each one's id, memory and start.
SELECT id, node_id, start FROM sentence
WHERE node_id IN (SELECT value FROM json_each(:memories)) AND vector IS NOT NULL
  AND (node_id, start) > (:node_id, :start)
ORDER BY node_id, start LIMIT :limit
