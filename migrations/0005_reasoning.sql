-- Chains of thought. All of a chain's state is worked out from its accepted steps.

CREATE TABLE chain (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    namespace_id INTEGER NOT NULL REFERENCES namespace ON DELETE CASCADE,
    name         TEXT NOT NULL,
    is_named     INTEGER NOT NULL,  -- by the caller; any other is found by its hypothesis
    hypothesis   TEXT,
    budget       TEXT NOT NULL,
    is_finished  INTEGER NOT NULL DEFAULT 0,
    at           REAL NOT NULL,     -- of its latest step
    lesson_id    INTEGER REFERENCES node ON DELETE CASCADE  -- The lesson quotes it, so they go together.
) STRICT;

CREATE INDEX chain_by_name ON chain (namespace_id, name);
CREATE INDEX chain_by_time ON chain (namespace_id, at);
CREATE INDEX chain_by_lesson ON chain (lesson_id) WHERE lesson_id IS NOT NULL;

CREATE TABLE thought (
    id          INTEGER PRIMARY KEY,
    chain_id    INTEGER NOT NULL REFERENCES chain ON DELETE CASCADE,
    number      INTEGER NOT NULL,
    at          REAL NOT NULL,
    is_accepted INTEGER NOT NULL,
    failed_by   TEXT,           -- the kind of its failure, as in `Finding.kind`, or revised, reported or strict
    failure     TEXT,           -- why; it quotes no memory
    model       TEXT,
    vector      BLOB,           -- int8
    given       TEXT NOT NULL,  -- JSON: its stage, branch, dependencies and the like
    measures    TEXT NOT NULL,  -- JSON
    text        TEXT NOT NULL
) STRICT;

CREATE INDEX thought_by_chain ON thought (chain_id);
CREATE INDEX thought_that_failed ON thought (chain_id) WHERE failed_by IS NOT NULL;

CREATE VIEW visible_chain AS
SELECT chain.* FROM chain LEFT JOIN node ON node.id = lesson_id WHERE forgotten_at IS NULL;

CREATE VIEW thoughts AS
SELECT thought.id, namespace.name AS namespace, chain.name AS chain, number, text,
       strftime('%Y-%m-%dT%H:%M:%SZ', thought.at, 'unixepoch') AS at,
       given ->> 'stage' AS stage, given ->> 'branch' AS branch, given ->> 'confidence' AS confidence,
       iif(is_accepted, 'accepted', 'rejected') AS status, failure, measures ->> 'reward' AS reward, lesson_id
FROM thought JOIN visible_chain AS chain ON chain.id = chain_id JOIN namespace ON namespace.id = namespace_id;
