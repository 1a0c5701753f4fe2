-- A page of memories, the latest first.
-- In: :forgotten (1 lists the forgotten ones instead), :limit, :offset, and the filters' values.
-- Out: ids.
SELECT id FROM node
WHERE (forgotten_at IS NOT NULL) = :forgotten /* filters */
ORDER BY at DESC, id DESC LIMIT :limit OFFSET :offset
