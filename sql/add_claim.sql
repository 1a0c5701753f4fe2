-- Store a claim. In: a value for each column.
INSERT INTO claim (node_id, subject, predicate, object, polarity, qualifier, valid_from, valid_until)
VALUES (:node_id, :subject, :predicate, :object, :polarity, :qualifier, :valid_from, :valid_until)
