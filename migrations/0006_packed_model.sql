-- The embedder's files, in a backup that was made with its model. Empty in any other file.
CREATE TABLE packed_model (
    name    TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;
