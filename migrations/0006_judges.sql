-- What the judges know: the sentences that matter, and which of them no longer hold.

-- A sentence that can end another, or be ended. It is derived from its memory's text, and its
-- numbers are the Lasting judge's. Where that has not read it, only its `shape` is compared.
CREATE TABLE sentence (
    id           INTEGER PRIMARY KEY,
    node_id      INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    namespace_id INTEGER NOT NULL,
    start        INTEGER NOT NULL,  -- in characters of the memory's body, from 0
    stop         INTEGER NOT NULL,
    voice        TEXT NOT NULL,     -- who said it, in lower case; '' for the user
    is_own       INTEGER NOT NULL,  -- it speaks of its speaker, so that no other's words can end it
    is_personal  INTEGER NOT NULL,  -- it is a lasting fact about them
    shape        INTEGER NOT NULL,  -- a hash of its words, without numbers and negations
    change       REAL,              -- the chance that it reports a change,
    state        REAL,              -- and that it tells of a state, not of an event
    vector       BLOB               -- int8; near that of a sentence that it ends
) STRICT;

CREATE INDEX sentence_by_node ON sentence (node_id);
CREATE INDEX sentence_by_shape ON sentence (namespace_id, shape);
CREATE INDEX sentence_with_vector ON sentence (namespace_id, is_personal) WHERE vector IS NOT NULL;

-- Every statement waits for the judges (bit 128).
UPDATE node SET pending = pending | 128 WHERE NOT derived AND kind NOT IN ('run', 'lesson');

-- Protected by the user's own word, and not by frequent use. Earlier formats did not say which, so
-- there it is whatever has not been used on enough days.
ALTER TABLE node ADD COLUMN guarded INTEGER NOT NULL DEFAULT 0;

UPDATE node SET guarded = 1 WHERE protected AND NOT (
    SELECT graduation_days BETWEEN 1 AND (
        SELECT count(DISTINCT floor(at / 86400)) FROM access WHERE node_id = node.id AND kind IN ('get', 'used')
    ) FROM parameter
);

-- VERSIONS THAT WAIT -------------------------------------------------------------------------------

CREATE INDEX node_version_by_time ON node (at) WHERE chain IS NOT NULL;

-- A version dated in the future waits for its date, if there is a present one to hold until then.
-- One that only seems so, because the clock has jumped back, does not.
CREATE VIEW scheduled AS
SELECT id, chain, at FROM node AS version WHERE chain IS NOT NULL AND at >= unixepoch() + 1 AND (
    SELECT max(created_at) + 1 <= version.at AND max(at <= created_at) FROM node WHERE chain = version.chain
);

-- For each memory: whether it waits, and when a version that does not wait superseded it.
CREATE VIEW timing AS
SELECT id, chain IS NOT NULL AND EXISTS (SELECT 1 FROM scheduled WHERE scheduled.id = node.id) AS waits,
       iif(superseded_at IS NOT NULL AND EXISTS (
           SELECT 1 FROM scheduled WHERE scheduled.chain = node.chain AND scheduled.at = node.superseded_at
       ), NULL, superseded_at) AS replaced_at,
       overruled_at
FROM node;

-- The memories that are neither superseded nor waiting.
CREATE VIEW in_force AS SELECT id FROM timing WHERE replaced_at IS NULL AND overruled_at IS NULL AND NOT waits;

-- CONFLICTS ----------------------------------------------------------------------------------------

-- The sentences at odds on each side, as a JSON array of [start, stop]. NULL is the whole memory.
ALTER TABLE conflict ADD COLUMN loser_spans TEXT;
ALTER TABLE conflict ADD COLUMN winner_spans TEXT;
-- How sure the Change judge is. NULL where a rule alone found it.
ALTER TABLE conflict ADD COLUMN chance REAL;

-- The loser of a settled conflict is the memory that was not kept.
UPDATE OR IGNORE conflict SET (loser_id, winner_id) = (winner_id, loser_id) WHERE id IN (
    SELECT id FROM conflict_record WHERE loser_id = CASE resolution WHEN 'newer' THEN newer_id WHEN 'older' THEN older_id END
);

-- Each conflict, with the time until which its winner's word counts. That ends when the winner is
-- revised or found to be wrong. It outlasts a later change, under a key too: a sold car does not come
-- back when the bicycle that replaced it is sold as well.
DROP VIEW conflict_record;
CREATE VIEW conflict_record AS
SELECT conflict.*, loser.namespace_id,
       iif((loser.at, loser.id) < (winner.at, winner.id), loser.id, winner.id) AS older_id,
       iif((loser.at, loser.id) < (winner.at, winner.id), winner.id, loser.id) AS newer_id,
       loser.forgotten_at IS NULL AND winner.forgotten_at IS NULL AS is_visible,
       winner.forgotten_at IS NULL AND NOT waits AS is_heard,
       loser.protected AND loser.guarded AS is_guarded,
       winner.at AS won_at,
       iif(EXISTS (
           SELECT 1 FROM conflict AS other WHERE other.loser_id = winner.id AND other.resolution = 'older'
              AND (other.loser_spans IS NULL OR other.loser_spans = conflict.winner_spans)
       ), winner.at, iif(winner.key IS NULL, replaced_at, NULL)) AS won_until
FROM conflict JOIN node AS loser ON loser.id = loser_id JOIN node AS winner ON winner.id = winner_id
JOIN timing ON timing.id = winner_id;

DROP VIEW conflicts;
CREATE VIEW conflicts AS
SELECT conflict_record.id, name AS namespace, older_id, newer_id, reason, resolution,
       resolution IS NULL AND won_until IS NULL AND EXISTS (SELECT 1 FROM in_force WHERE in_force.id = loser_id) AS is_open
FROM conflict_record JOIN namespace ON namespace.id = namespace_id WHERE is_visible;

-- Each way in which a memory, or the `spans` of it, is outdated: by an open conflict, unless the user
-- has protected it, or by a resolution that drops only some of its sentences.
DROP VIEW outdating;
CREATE VIEW outdating AS
SELECT loser_id, winner_id, won_at AS at, won_until AS valid_until, loser_spans AS spans FROM conflict_record
WHERE is_heard AND iif(resolution IS NULL, NOT is_guarded, resolution <> 'both' AND loser_spans IS NOT NULL);

-- The same, a row a sentence. `text` is NULL where it is the whole memory.
CREATE VIEW ending AS
SELECT loser_id AS node_id, winner_id, outdating.at, outdating.valid_until, value ->> 0 AS start,
       substr(body, (value ->> 0) + 1, (value ->> 1) - (value ->> 0)) AS text, body
FROM outdating JOIN node ON node.id = loser_id JOIN json_each(coalesce(spans, '[null]'));

-- The memories that hold now, at least in part. `standing` has those that hold whole and for good.
CREATE VIEW holding AS
SELECT node.id FROM node JOIN in_force USING (id) WHERE forgotten_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM outdating WHERE loser_id = node.id AND valid_until IS NULL AND spans IS NULL);

-- A memory that a resolution drops whole is overruled from when the newer of the two came.
DROP TRIGGER conflict_resolved;
CREATE TRIGGER conflict_resolved AFTER UPDATE OF resolution ON conflict BEGIN
    UPDATE node SET overruled_at = (
        SELECT min(max(node.at, winner.at)) FROM conflict JOIN node AS winner ON winner.id = winner_id
        WHERE loser_id = node.id AND resolution <> 'both' AND loser_spans IS NULL
    )
    WHERE id IN (new.loser_id, new.winner_id);
END;

CREATE TRIGGER source_cleared AFTER DELETE ON conflict BEGIN
    UPDATE node SET overruled_at = overruled_at WHERE id = old.loser_id;  -- Sets off source_changed.
END;

-- WHAT HOLDS ---------------------------------------------------------------------------------------

DROP VIEW node_record;
CREATE VIEW node_record AS
SELECT node.id, uid, namespace.name AS namespace, text, origin, confidence, kind, memory_type,
       speaker, conversation, at, created_at, tags, metadata,
       CASE WHEN forgotten_at IS NOT NULL THEN 'forgotten'
            WHEN valid_until IS NOT NULL AND (
                SELECT coalesce(replaced_at, overruled_at) IS NOT NULL FROM timing WHERE timing.id = node.id
            ) THEN 'superseded'
            WHEN dormant_at IS NOT NULL THEN 'dormant' ELSE 'active' END AS status,
       protected, fields, key, valid_until,
       (SELECT winner_id FROM outdating WHERE loser_id = node.id AND outdating.valid_until IS NULL
        ORDER BY outdating.at DESC, winner_id DESC) AS outdated_by,
       valence, arousal,
       (SELECT json_group_array(source_id) FROM derivation WHERE derived_id = node.id) AS sources
FROM node JOIN namespace ON namespace.id = node.namespace_id;

-- A claim or an edge ends with the sentence that names its object, and its subject too unless that
-- is named nowhere, as the speaker is not.
DROP VIEW facts;
CREATE VIEW facts AS
SELECT claim.id, memory_id, namespace, subject, predicate, object, polarity, qualifier, confidence,
       strftime('%Y-%m-%dT%H:%M:%SZ', valid_from, 'unixepoch') AS valid_from,
       strftime('%Y-%m-%dT%H:%M:%SZ', claim.valid_until, 'unixepoch') AS valid_until,
       (SELECT winner_id FROM ending WHERE node_id = memory_id AND ending.valid_until IS NULL AND (
            ending.text IS NULL OR instr(lower(ending.text), lower(object))
            AND (instr(lower(ending.text), lower(subject)) OR NOT instr(lower(body), lower(subject)))
        ) ORDER BY ending.at DESC, winner_id DESC) AS outdated_by
FROM claim_record AS claim JOIN memories ON memories.id = memory_id;

DROP VIEW standing_edge;
CREATE VIEW standing_edge AS
SELECT * FROM edge WHERE node_id IS NULL OR (
    SELECT CASE
        WHEN forgotten_at IS NOT NULL THEN 0
        -- Most memories have neither a version nor a rival, and the graph's walk is spared the rest.
        WHEN chain IS NULL AND valid_until IS NULL AND NOT EXISTS (SELECT 1 FROM conflict WHERE loser_id = node.id) THEN 1
        ELSE EXISTS (SELECT 1 FROM in_force WHERE in_force.id = node.id) AND NOT EXISTS (
            SELECT 1 FROM ending, entity AS source, entity AS target
            WHERE ending.node_id = node.id AND ending.valid_until IS NULL AND source.id = source_id AND target.id = target_id
              AND (ending.text IS NULL OR instr(lower(ending.text), lower(target.name))
                   AND (instr(lower(ending.text), lower(source.name)) OR NOT instr(lower(ending.body), lower(source.name))))
        )
    END FROM node WHERE node.id = edge.node_id
);

-- The lasting facts that people have told about themselves, whether or not they still hold.
CREATE VIEW personal_fact AS
SELECT node_id, sentence.namespace_id, voice, speaker, at, start, substr(body, start + 1, stop - start) AS text
FROM sentence JOIN node ON node.id = node_id
WHERE vector IS NOT NULL AND is_personal = 1 AND forgotten_at IS NULL AND origin <> 'inference';

CREATE VIEW profile AS
SELECT node_id AS id, name AS namespace, speaker, text, strftime('%Y-%m-%dT%H:%M:%SZ', at, 'unixepoch') AS at
FROM personal_fact AS fact JOIN namespace ON namespace.id = namespace_id JOIN in_force ON in_force.id = node_id
WHERE NOT EXISTS (
    SELECT 1 FROM ending WHERE ending.node_id = fact.node_id AND valid_until IS NULL AND coalesce(start = fact.start, 1)
);

-- THE INTERFERENCE DETECTOR ------------------------------------------------------------------------

-- It now corrects the Change judge. What it learned about the word rules is kept, and never used.
ALTER TABLE checkpoint ADD COLUMN is_retired INTEGER NOT NULL DEFAULT 0;

UPDATE checkpoint SET is_retired = 1 WHERE network = 'interference_detector';
UPDATE example SET source = 'retired', key = NULL WHERE source = 'conflict';
UPDATE setting SET value = json_remove(value, '$.interference_detector') WHERE name = 'networks';
UPDATE network SET size = 261, tried_at = NULL, score = NULL, rule_score = NULL WHERE name = 'interference_detector';
