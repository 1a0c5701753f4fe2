-- Those of some memories that still wait for the judges (bit 128).
-- In: :ids, a JSON array. Out: what the judges read of each.
SELECT node.id, namespace_id, body, speaker, conversation
FROM json_each(:ids) CROSS JOIN node ON node.id = value WHERE pending & 128
