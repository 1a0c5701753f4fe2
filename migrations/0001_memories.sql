-- Memories, their versions and conflicts, their search indexes and their access log.
--
-- Everything here must stay readable by a stock SQLite 3.40 with no extension. Tables keep times
-- as Unix seconds. The views, which are the documented contract, give ISO 8601 text in UTC.

CREATE TABLE setting (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
) STRICT, WITHOUT ROWID;

-- The embedder's files, in a backup that was made with its model. Empty in any other file.
CREATE TABLE packed_model (
    name    TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;

CREATE TABLE namespace (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    description TEXT,
    goals       TEXT NOT NULL DEFAULT '[]',  -- a JSON array
    chunks      INTEGER NOT NULL DEFAULT 0  -- kept by triggers, so that no search has to count
) STRICT;

CREATE TABLE workspace (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    description TEXT
) STRICT;

CREATE TABLE member (
    workspace_id INTEGER NOT NULL REFERENCES workspace ON DELETE CASCADE,
    namespace_id INTEGER NOT NULL REFERENCES namespace ON DELETE CASCADE,
    role         TEXT NOT NULL,
    PRIMARY KEY (workspace_id, namespace_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE node (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    namespace_id  INTEGER NOT NULL REFERENCES namespace,
    -- Three marks that are set and cleared apart, so that undoing one never undoes another.
    forgotten_at  REAL,
    superseded_at REAL,              -- by its next version
    overruled_at  REAL,              -- by the resolution of a conflict
    valid_until   REAL AS (coalesce(min(superseded_at, overruled_at), superseded_at, overruled_at)),
    at            REAL NOT NULL,
    conversation  TEXT,
    turn          INTEGER,           -- its place in the conversation, from 0
    speaker_key   TEXT,              -- the word by which a query names the speaker
    cues          INTEGER NOT NULL,  -- bits: 1 first person, 2 ends in a question, 4 asks, 8 speaks of time
    about_from    REAL,              -- the first period that the text speaks of,
    about_until   REAL,              -- with "last week" counted from `at`
    confidence    REAL NOT NULL CHECK (confidence BETWEEN 0 AND 1),
    protected     INTEGER NOT NULL DEFAULT 0,
    derived       INTEGER NOT NULL,  -- made from other memories, which `derivation` lists
    withdrawn     INTEGER NOT NULL DEFAULT 0,  -- forgotten only because one of those no longer stands
    created_at    REAL NOT NULL,
    importance    REAL NOT NULL,     -- the weight of its creation in its base level
    valence       REAL NOT NULL CHECK (valence BETWEEN -1 AND 1),
    arousal       REAL NOT NULL CHECK (arousal BETWEEN 0 AND 1),
    goal_relevance REAL NOT NULL,
    novelty       REAL NOT NULL DEFAULT 0,
    salience      REAL AS (min(1, 0.4 * abs(valence) + 0.3 * arousal + 0.2 * goal_relevance + 0.1 * novelty)),
    used_at       REAL,              -- when it was last used, and not merely returned by a search
    practised_on  INTEGER,           -- the last day, from 1970, that counted towards protection,
    days_practised INTEGER NOT NULL DEFAULT 0,  -- and how many have
    dormant_at    REAL,
    awake_until   REAL NOT NULL DEFAULT 0,  -- it cannot have faded before then, so decay skips it
    pending       INTEGER NOT NULL,  -- what upkeep has yet to do for it: the bits of store/pending.py
    folded_count  INTEGER NOT NULL DEFAULT 0,  -- how many of its oldest accesses are summed here,
    folded_weight REAL NOT NULL DEFAULT 0,     -- their total weight,
    folded_first  REAL,                        -- and the time that they span
    folded_last   REAL,
    digest        INTEGER NOT NULL,  -- a hash of the text
    kind          TEXT NOT NULL,
    memory_type   TEXT NOT NULL,
    origin        TEXT NOT NULL,
    speaker       TEXT,
    key           TEXT,
    chain         INTEGER,           -- shared by the versions of one fact
    uid           TEXT NOT NULL UNIQUE,
    -- Long values come last, so that a filter never reads an overflow page.
    tags          TEXT NOT NULL,     -- a JSON array
    metadata      TEXT NOT NULL,     -- a JSON object
    topics        TEXT NOT NULL,     -- a JSON array
    fields        TEXT NOT NULL,     -- a JSON object
    appendix      TEXT NOT NULL,     -- those fields that the text lacks, written out
    text          TEXT NOT NULL,
    body          TEXT AS (text || appendix)  -- what its chunks are spans of
) STRICT;

CREATE INDEX node_by_time ON node (namespace_id, at);
-- Finds exact repeats. Read in order, it is also a repeatable random sample.
CREATE INDEX node_by_digest ON node (namespace_id, digest);
CREATE INDEX node_by_turn ON node (namespace_id, conversation, turn) WHERE conversation IS NOT NULL;
CREATE INDEX node_by_speaker ON node (namespace_id, speaker_key, at) WHERE speaker_key IS NOT NULL;
CREATE INDEX node_by_period ON node (namespace_id, about_from) WHERE about_from IS NOT NULL;
CREATE INDEX node_by_key ON node (namespace_id, key, at) WHERE key IS NOT NULL;
CREATE INDEX node_by_chain ON node (chain) WHERE chain IS NOT NULL;
CREATE INDEX node_with_structure ON node (namespace_id, at) WHERE kind <> 'note';
CREATE INDEX node_pending ON node (namespace_id) WHERE pending <> 0;
CREATE INDEX node_awake ON node (namespace_id, awake_until)
WHERE dormant_at IS NULL AND protected = 0 AND forgotten_at IS NULL AND valid_until IS NULL;

CREATE TABLE derivation (
    derived_id INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    source_id  INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    PRIMARY KEY (derived_id, source_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX derivation_by_source ON derivation (source_id);

-- Two memories that cannot both be true. The loser is the older, unless the newer is an inference.
CREATE TABLE conflict (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    loser_id   INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    winner_id  INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    reason     TEXT NOT NULL,
    resolution TEXT,  -- which is kept: older, newer or both
    UNIQUE (loser_id, winner_id)
) STRICT;

CREATE INDEX conflict_by_winner ON conflict (winner_id);

CREATE TABLE tag (
    name    TEXT NOT NULL,
    node_id INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    PRIMARY KEY (name, node_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX tag_by_node ON tag (node_id);

-- A chunk's id is 4096 × its memory's id, plus its place in that memory. So each entry of the
-- keyword and vector indexes names its memory without a lookup.
CREATE TABLE chunk (
    id     INTEGER PRIMARY KEY,
    start  INTEGER NOT NULL,  -- in characters, from 0
    length INTEGER NOT NULL,
    vector BLOB,              -- int8, each with a scale of its own; NULL until a model is at hand
    terms  TEXT               -- the text as indexed, where that differs (Chinese, Arabic, Hindi)
) STRICT;

CREATE INDEX chunk_without_vector ON chunk (id) WHERE vector IS NULL;

CREATE TRIGGER chunk_added AFTER INSERT ON chunk BEGIN
    UPDATE namespace SET chunks = chunks + 1
    WHERE id = (SELECT namespace_id FROM node WHERE id = new.id / 4096);
END;

CREATE TRIGGER chunk_removed AFTER DELETE ON chunk BEGIN
    UPDATE namespace SET chunks = chunks - 1
    WHERE id = (SELECT namespace_id FROM node WHERE id = old.id / 4096);
END;

CREATE VIEW chunk_terms AS
SELECT chunk.id, coalesce(chunk.terms, substr(node.body, chunk.start + 1, chunk.length)) AS text
FROM chunk JOIN node ON node.id = chunk.id / 4096;

CREATE VIRTUAL TABLE chunk_fts USING fts5(
    text, content = 'chunk_terms', content_rowid = 'id',
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);

-- The vector index: each namespace's vectors lie in cells, which split as they fill.
CREATE TABLE cell (
    id           INTEGER PRIMARY KEY,
    namespace_id INTEGER NOT NULL REFERENCES namespace ON DELETE CASCADE,
    centre       BLOB NOT NULL  -- float32
) STRICT;

CREATE INDEX cell_by_namespace ON cell (namespace_id);

-- A vector in an eighth of its size: how far it lies from its cell's centre, and on which side
-- in each dimension.
CREATE TABLE sketch (
    cell_id  INTEGER NOT NULL REFERENCES cell ON DELETE CASCADE,
    chunk_id INTEGER NOT NULL REFERENCES chunk ON DELETE CASCADE,
    radius   REAL NOT NULL,
    signs    BLOB NOT NULL,
    PRIMARY KEY (cell_id, chunk_id)
) STRICT, WITHOUT ROWID;

CREATE UNIQUE INDEX sketch_by_chunk ON sketch (chunk_id);

CREATE TABLE access (
    node_id INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    number  INTEGER NOT NULL,  -- from 1, for each memory
    at      REAL NOT NULL,
    kind    TEXT NOT NULL,
    weight  REAL NOT NULL,
    PRIMARY KEY (node_id, number)
) STRICT, WITHOUT ROWID;

-- Activation reads a memory's latest 16 accesses one by one, and the rest as a sum, so its cost
-- does not grow with the log.
CREATE TRIGGER access_folded AFTER INSERT ON access WHEN new.number > 16 BEGIN
    UPDATE node SET (folded_count, folded_weight, folded_first, folded_last) = (
        SELECT number, folded_weight + weight,
               min(access.at, coalesce(folded_first, access.at)),
               max(access.at, coalesce(folded_last, access.at))
        FROM access WHERE node_id = new.node_id AND number = new.number - 16
    )
    WHERE id = new.node_id;
END;

-- Each way in which a memory is outdated: by an unsettled conflict, for as long as its rival holds.
CREATE VIEW outdating AS
SELECT loser_id, winner_id, winner.at, winner.valid_until
FROM conflict JOIN node AS winner ON winner.id = winner_id
WHERE resolution IS NULL AND winner.forgotten_at IS NULL;

-- The memories that are neither forgotten, superseded nor outdated.
CREATE VIEW standing AS
SELECT id FROM node WHERE forgotten_at IS NULL AND valid_until IS NULL
  AND NOT EXISTS (SELECT 1 FROM outdating WHERE loser_id = node.id AND valid_until IS NULL);

CREATE VIEW conflict_record AS
SELECT conflict.*, loser.namespace_id,
       iif((loser.at, loser.id) < (winner.at, winner.id), loser.id, winner.id) AS older_id,
       iif((loser.at, loser.id) < (winner.at, winner.id), winner.id, loser.id) AS newer_id,
       loser.forgotten_at IS NULL AND winner.forgotten_at IS NULL AS is_visible,
       resolution IS NULL AND loser.valid_until IS NULL AND winner.valid_until IS NULL AS is_open
FROM conflict JOIN node AS loser ON loser.id = loser_id JOIN node AS winner ON winner.id = winner_id;

-- The memory that a resolution does not keep is overruled from when the newer of the two came.
CREATE TRIGGER conflict_resolved AFTER UPDATE OF resolution ON conflict BEGIN
    UPDATE node SET overruled_at = (
        SELECT min(newer.at) FROM conflict_record JOIN node AS newer ON newer.id = newer_id
        WHERE (loser_id = node.id OR winner_id = node.id)
          AND node.id = CASE resolution WHEN 'newer' THEN older_id WHEN 'older' THEN newer_id END
    )
    WHERE id IN (new.loser_id, new.winner_id);
END;

CREATE VIEW conflicts AS
SELECT conflict_record.id, name AS namespace, older_id, newer_id, reason, resolution, is_open
FROM conflict_record JOIN namespace ON namespace.id = namespace_id WHERE is_visible;

-- Every memory with its status, forgotten ones too, and with times as numbers.
CREATE VIEW node_record AS
SELECT node.id, uid, namespace.name AS namespace, text, origin, confidence, kind, memory_type,
       speaker, conversation, at, created_at, tags, metadata,
       CASE WHEN forgotten_at IS NOT NULL THEN 'forgotten'
            WHEN valid_until IS NOT NULL THEN 'superseded'
            WHEN dormant_at IS NOT NULL THEN 'dormant' ELSE 'active' END AS status,
       protected, fields, key, valid_until,
       (SELECT winner_id FROM outdating WHERE loser_id = node.id AND outdating.valid_until IS NULL
        ORDER BY outdating.at DESC, winner_id DESC) AS outdated_by,
       valence, arousal,
       (SELECT json_group_array(source_id) FROM derivation WHERE derived_id = node.id) AS sources
FROM node JOIN namespace ON namespace.id = node.namespace_id;

CREATE VIEW memories AS
SELECT id, uid, namespace, text, origin, confidence, kind, memory_type, speaker, conversation,
       strftime('%Y-%m-%dT%H:%M:%SZ', at, 'unixepoch') AS at,
       strftime('%Y-%m-%dT%H:%M:%SZ', created_at, 'unixepoch') AS created_at,
       tags, metadata, status, protected, fields, key,
       strftime('%Y-%m-%dT%H:%M:%SZ', valid_until, 'unixepoch') AS valid_until, outdated_by,
       valence, arousal, sources
FROM node_record WHERE status <> 'forgotten';

CREATE VIEW accesses AS
SELECT node_id AS memory_id, strftime('%Y-%m-%dT%H:%M:%SZ', access.at, 'unixepoch') AS at,
       access.kind, weight
FROM access JOIN node ON node.id = access.node_id WHERE forgotten_at IS NULL;

CREATE VIEW vectors AS
SELECT node.id AS memory_id, chunk.id % 4096 AS chunk, vector
FROM node JOIN chunk ON chunk.id BETWEEN node.id * 4096 AND node.id * 4096 + 4095
WHERE forgotten_at IS NULL AND vector IS NOT NULL;
