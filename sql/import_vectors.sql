-- The other file's vectors for a batch's chunks, where both cut the text alike.
-- In: the model's :dimensions. Out: our chunk's id, and the vector.
SELECT ours.id, theirs.vector FROM temp.fresh
CROSS JOIN other.chunk AS theirs ON theirs.id BETWEEN old * 4096 AND old * 4096 + 4095
CROSS JOIN main.chunk AS ours ON ours.id = new * 4096 + theirs.id % 4096
WHERE (ours.start, ours.length) = (theirs.start, theirs.length)
  AND length(theirs.vector) = :dimensions AND theirs.vector <> zeroblob(:dimensions)
