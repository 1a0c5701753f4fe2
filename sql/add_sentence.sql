-- Store a sentence of a memory. In: a value for each column.
INSERT INTO sentence (node_id, namespace_id, start, stop, voice, is_own, is_personal, shape, change, state, vector)
VALUES (:node_id, :namespace_id, :start, :stop, :voice, :is_own, :is_personal, :shape, :change, :state, :vector)
