-- What memories say: claims, and a graph of entities. Each row that was extracted names its
-- memory, so it is hidden with it by the views and erased with it by its foreign key.

CREATE TABLE claim (
    id          INTEGER PRIMARY KEY,
    node_id     INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    subject     TEXT NOT NULL COLLATE NOCASE,
    predicate   TEXT NOT NULL,
    object      TEXT NOT NULL,
    polarity    INTEGER NOT NULL,
    qualifier   TEXT,
    valid_from  REAL,  -- only where its sentence says so
    valid_until REAL
) STRICT;

CREATE INDEX claim_by_node ON claim (node_id);
CREATE INDEX claim_by_subject ON claim (subject, predicate);

CREATE TABLE entity (
    id           INTEGER PRIMARY KEY,
    namespace_id INTEGER NOT NULL REFERENCES namespace ON DELETE CASCADE,
    name         TEXT NOT NULL,
    type         TEXT NOT NULL,
    activation   REAL NOT NULL DEFAULT 1,    -- what spreads from it
    declared     INTEGER NOT NULL DEFAULT 0  -- added by hand, so it needs no memory to mention it
) STRICT;

CREATE INDEX entity_by_namespace ON entity (namespace_id);

-- Every name that an entity goes by, its own too, in lower case.
CREATE TABLE alias (
    namespace_id INTEGER NOT NULL,
    key          TEXT NOT NULL,
    entity_id    INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE,
    PRIMARY KEY (namespace_id, key)
) STRICT, WITHOUT ROWID;

CREATE INDEX alias_by_entity ON alias (entity_id);

CREATE TABLE mention (
    entity_id INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE,
    node_id   INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    PRIMARY KEY (entity_id, node_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX mention_by_node ON mention (node_id);

-- An extracted entity goes with the last memory that mentions it.
CREATE TRIGGER mention_removed AFTER DELETE ON mention BEGIN
    DELETE FROM entity WHERE id = old.entity_id AND NOT declared
    AND NOT EXISTS (SELECT 1 FROM mention WHERE entity_id = old.entity_id);
END;

CREATE TABLE edge (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE,
    relation  TEXT NOT NULL,
    target_id INTEGER NOT NULL REFERENCES entity ON DELETE CASCADE,
    weight    REAL NOT NULL,
    stated    REAL,                         -- an extracted edge's weight before any learning
    fired     INTEGER NOT NULL DEFAULT 0,   -- how often a memory at one of its ends was used,
    co_fired  INTEGER NOT NULL DEFAULT 0,   -- and how often one at each
    node_id   INTEGER REFERENCES node ON DELETE CASCADE  -- NULL if added by hand
) STRICT;

-- In order of weight, so that a hub's strongest edges are read without the rest.
CREATE INDEX edge_by_source ON edge (source_id, weight);
CREATE INDEX edge_by_target ON edge (target_id, weight);
CREATE INDEX edge_by_node ON edge (node_id) WHERE node_id IS NOT NULL;
CREATE INDEX edge_that_fired ON edge (fired) WHERE fired > 0;
CREATE UNIQUE INDEX edge_by_hand ON edge (source_id, relation, target_id) WHERE node_id IS NULL;

-- The edges that hold: added by hand, or from a memory that stands.
CREATE VIEW standing_edge AS
SELECT * FROM edge WHERE node_id IS NULL OR EXISTS (SELECT 1 FROM standing WHERE standing.id = node_id);

CREATE VIEW visible_entity AS
SELECT * FROM entity WHERE declared OR EXISTS (
    SELECT 1 FROM mention JOIN node ON node.id = node_id WHERE entity_id = entity.id AND forgotten_at IS NULL
);

-- A claim holds from its memory's time until that is superseded, unless it says otherwise.
CREATE VIEW claim_record AS
SELECT claim.id, node_id AS memory_id, subject, predicate, object, polarity, qualifier,
       coalesce(valid_from, min(at, claim.valid_until), at) AS valid_from,
       coalesce(min(claim.valid_until, node.valid_until), claim.valid_until, node.valid_until) AS valid_until
FROM claim JOIN node ON node.id = node_id;

CREATE VIEW facts AS
SELECT claim.id, memory_id, namespace, subject, predicate, object, polarity, qualifier, confidence,
       strftime('%Y-%m-%dT%H:%M:%SZ', valid_from, 'unixepoch') AS valid_from,
       strftime('%Y-%m-%dT%H:%M:%SZ', claim.valid_until, 'unixepoch') AS valid_until, outdated_by
FROM claim_record AS claim JOIN memories ON memories.id = memory_id;

CREATE VIEW entities AS
SELECT id, namespace, name, type, aliases, mentions, ln(1 + mentions) + ln(1 + weight) AS importance,
       activation
FROM (
    SELECT entity.id, namespace.name AS namespace, entity.name, type, activation,
           (SELECT json_group_array(key) FROM alias WHERE entity_id = entity.id) AS aliases,
           (SELECT count(*) FROM mention JOIN node ON node.id = node_id
            WHERE entity_id = entity.id AND forgotten_at IS NULL AND valid_until IS NULL) AS mentions,
           (SELECT total(weight) FROM standing_edge WHERE source_id = entity.id)
           + (SELECT total(weight) FROM standing_edge WHERE target_id = entity.id) AS weight
    FROM visible_entity AS entity JOIN namespace ON namespace.id = entity.namespace_id
);

CREATE VIEW relations AS
SELECT edge.id, namespace.name AS namespace, source.name AS source, relation, target.name AS target,
       weight, node_id AS memory_id
FROM standing_edge AS edge
JOIN entity AS source ON source.id = source_id JOIN entity AS target ON target.id = target_id
JOIN namespace ON namespace.id = source.namespace_id;
