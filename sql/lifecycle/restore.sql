-- Make up for what a memory missed while it was forgotten. In: its :id.
-- A version that was called off supersedes the one before it again.
UPDATE node SET superseded_at = restored.at FROM (SELECT id, chain, at FROM node WHERE id = :id) AS restored
WHERE node.chain = restored.chain AND (node.at, node.id) < (restored.at, restored.id)
  AND coalesce(superseded_at > restored.at, 1);

-- A statement goes before the judges again (bit 128), as newer ones may have ended it.
UPDATE node SET pending = pending | 128 WHERE id = :id AND EXISTS (SELECT 1 FROM sentence WHERE node_id = :id);
