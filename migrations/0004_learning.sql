-- The small networks: what they learn from, their checkpoints, and how each has done.
-- Which checkpoints are in use is the setting 'networks', which every recall reads anyway.

CREATE TABLE network (
    name       TEXT PRIMARY KEY,
    size       INTEGER NOT NULL,  -- parameters
    source     TEXT NOT NULL,     -- of the examples that it learns from
    tried_on   INTEGER NOT NULL DEFAULT 0,  -- the last `label_number` at its latest trial,
    tried_at   REAL,                        -- when that was,
    score      REAL,                        -- and the held-out scores there
    rule_score REAL
) STRICT;

INSERT INTO network (name, size, source) VALUES
    ('retrieval_weights', 162, 'recall'),
    ('query_understanding', 7085, 'utterance'),
    ('correlation_reranker', 933, 'recall'),
    ('response_composer', 54, 'recall'),
    ('associative_memory', 5, 'recall'),
    ('associative_strengthener', 29, 'edges'),
    ('importance', 401, 'write'),
    ('consolidation_gate', 393, 'fading'),
    ('emotion_tagger', 774, 'emotion'),
    ('interference_detector', 3905, 'conflict');

CREATE TABLE checkpoint (
    network TEXT NOT NULL REFERENCES network,
    version INTEGER NOT NULL,
    model   TEXT,           -- the embedder whose vectors it reads
    share   REAL NOT NULL,
    at      REAL NOT NULL,
    digest  TEXT NOT NULL,  -- SHA-256 of the weights
    weights BLOB NOT NULL,  -- safetensors
    PRIMARY KEY (network, version)
) STRICT;

-- Something that happened, with the networks' inputs as they were then. It holds numbers, no text.
CREATE TABLE example (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    source       TEXT NOT NULL,
    key          TEXT UNIQUE,       -- by which its label finds it: a recall_id, or a conflict's id
    digest       INTEGER NOT NULL,  -- the same for repeats, which count once
    at           REAL NOT NULL,
    label_number INTEGER,           -- rises with each label in the file; NULL while it waits for one
    labelled_at  REAL,
    is_explicit  INTEGER NOT NULL DEFAULT 0,  -- labelled by `feedback`
    is_replayed  INTEGER NOT NULL DEFAULT 0,  -- the graph's edges have had it
    inputs       BLOB NOT NULL      -- safetensors
) STRICT;

CREATE INDEX example_by_source ON example (source, label_number);

-- The memories that an example is about. `label` is 1 for used, or yes; -1 for wrong, or no.
CREATE TABLE example_item (
    example_id INTEGER NOT NULL REFERENCES example ON DELETE CASCADE,
    place      INTEGER NOT NULL,
    node_id    INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    label      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (example_id, place)
) STRICT, WITHOUT ROWID;

CREATE INDEX example_item_by_node ON example_item (node_id);

CREATE TRIGGER example_purged BEFORE DELETE ON node BEGIN
    DELETE FROM example WHERE id IN (SELECT example_id FROM example_item WHERE node_id = old.id);
END;

-- Which examples teach which network. A ranking needs a hit that was used and one that was not, and
-- only `feedback` says that a hit was of no use.
CREATE VIEW lesson AS
SELECT name AS network, example.id AS example_id, digest, label_number
FROM network JOIN example ON example.source = network.source
  OR (name = 'query_understanding' AND example.source = 'recall')
WHERE label_number IS NOT NULL AND CASE
    WHEN name = 'response_composer' THEN is_explicit
    WHEN example.source = 'recall' THEN (
        SELECT max(label) = 1 AND min(label) < 1 FROM example_item WHERE example_id = example.id AND place < 20
    )
    ELSE 1
END;

CREATE VIEW networks AS
SELECT name, size, (SELECT count(DISTINCT digest) FROM lesson WHERE network = name) AS examples,
       (SELECT count(DISTINCT digest) FROM lesson WHERE network = name AND label_number > tried_on) AS waiting,
       coalesce(share, 0.0) AS share, coalesce(version, 0) AS version, score, rule_score,
       strftime('%Y-%m-%dT%H:%M:%SZ', tried_at, 'unixepoch') AS tried_at
FROM network LEFT JOIN checkpoint ON checkpoint.network = name
 AND version = (SELECT value ->> network.name FROM setting WHERE setting.name = 'networks')
ORDER BY network.rowid;
