-- How memories strengthen and fade: what a use changes, what weakens, working memory, and
-- the `activation` view, where the arithmetic is written once.

-- The settings that SQL needs, with their defaults.
CREATE VIEW parameter AS
SELECT coalesce((SELECT value + 0.0 FROM setting WHERE name = 'decay'), 0.5) AS decay,
       coalesce((SELECT value + 0.0 FROM setting WHERE name = 'salience'), 2.0) AS salience,
       coalesce((SELECT value + 0.0 FROM setting WHERE name = 'noise'), 0.0) AS noise,
       coalesce((SELECT value + 0 FROM setting WHERE name = 'seed'), 0) AS seed,
       coalesce((SELECT value + 0.0 FROM setting WHERE name = 'confidence_half_life'), 7.0)
           AS confidence_half_life,
       coalesce((SELECT value + 0 FROM setting WHERE name = 'graduation_days'), 3) AS graduation_days;

-- What the ways of forgetting take from a memory's activation. `cause_id` is the memory itself
-- where no other is the cause.
CREATE TABLE weakening (
    node_id  INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    way      TEXT NOT NULL,  -- the name of its column in the `activation` view
    cause_id INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    amount   REAL NOT NULL CHECK (amount <= 0),
    at       REAL NOT NULL,
    PRIMARY KEY (node_id, way, cause_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX weakening_by_cause ON weakening (cause_id);

CREATE VIEW standing_weakening AS
SELECT node_id, way, amount FROM weakening JOIN node AS cause ON cause.id = cause_id
WHERE weakening.at < unixepoch() + 1 AND cause.forgotten_at IS NULL;

-- Working memory: a memory, or a passing text.
CREATE TABLE working (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    namespace_id INTEGER NOT NULL REFERENCES namespace ON DELETE CASCADE,
    node_id      INTEGER UNIQUE REFERENCES node ON DELETE CASCADE,
    text         TEXT,
    importance   REAL NOT NULL,
    at           REAL NOT NULL
) STRICT;

CREATE VIEW working_record AS
SELECT working.id, working.namespace_id, coalesce(working.text, node.text) AS text, node_id AS memory_id,
       working.importance / sqrt(1 + max(unixepoch() - working.at, 0) / 3600.0) AS strength, working.at
FROM working LEFT JOIN node ON node.id = node_id
WHERE forgotten_at IS NULL AND valid_until IS NULL;

-- How much an item of working memory bears on a memory, from 0 to 1.
CREATE TABLE priming (
    node_id    INTEGER NOT NULL REFERENCES node ON DELETE CASCADE,
    working_id INTEGER NOT NULL REFERENCES working ON DELETE CASCADE,
    bearing    REAL NOT NULL,
    PRIMARY KEY (node_id, working_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX priming_by_item ON priming (working_id);

-- What spreads to each memory from working memory.
CREATE VIEW primed AS
SELECT id, (
    SELECT min(1.0, total(bearing * strength)) FROM priming JOIN working_record AS item ON item.id = working_id
    WHERE priming.node_id = node.id AND item.at < unixepoch() + 1
) AS working
FROM node;

-- Being returned wakes a dormant memory. Being replayed by consolidation does not.
CREATE TRIGGER access_wakes AFTER INSERT ON access WHEN new.kind <> 'replay' BEGIN
    UPDATE node SET dormant_at = NULL, awake_until = 0 WHERE id = new.node_id AND dormant_at IS NOT NULL;
    DELETE FROM weakening WHERE node_id = new.node_id AND way = 'capacity';
END;

-- A use lifts all that weakened the memory, and leaves its competitors to be suppressed (bit 16).
CREATE TRIGGER access_is_use AFTER INSERT ON access WHEN new.kind IN ('get', 'used', 'rehearsal') BEGIN
    UPDATE node SET used_at = max(new.at, coalesce(used_at, new.at)),
                    pending = pending | 16 * (new.kind <> 'rehearsal')
    WHERE id = new.node_id;
    DELETE FROM weakening WHERE node_id = new.node_id;
END;

-- Use on enough separate days graduates a memory to protection.
CREATE TRIGGER access_is_practice AFTER INSERT ON access WHEN new.kind IN ('get', 'used') BEGIN
    UPDATE node SET practised_on = floor(new.at / 86400), days_practised = days_practised + 1,
        protected = protected OR (SELECT graduation_days BETWEEN 1 AND days_practised + 1 FROM parameter)
    WHERE id = new.node_id AND coalesce(practised_on < floor(new.at / 86400), 1);
END;

-- A long log is left to be compacted (bit 32).
CREATE TRIGGER access_piles_up AFTER INSERT ON access WHEN new.number > 100 BEGIN
    UPDATE node SET pending = pending | 32 WHERE id = new.node_id;
END;

-- Protection wakes a memory. Without it again, the memory has to earn it anew.
CREATE TRIGGER protection_changed AFTER UPDATE OF protected ON node WHEN new.protected <> old.protected BEGIN
    UPDATE node SET dormant_at = NULL, awake_until = 0, days_practised = 0 WHERE id = new.id;
    DELETE FROM weakening WHERE node_id = new.id;
END;

-- When the rules change, decay must look at every memory again.
CREATE TRIGGER decay_changed AFTER INSERT ON setting
WHEN new.name IN ('decay', 'salience', 'dormancy_threshold') BEGIN
    UPDATE node SET awake_until = 0 WHERE awake_until <> 0;
END;

-- An episode is downscaled once its gist is kept in a distilled memory.
CREATE TRIGGER source_distilled AFTER INSERT ON derivation BEGIN
    INSERT INTO weakening SELECT source.id, 'downscaling', made.id, -0.3, made.created_at
    FROM node AS source, node AS made
    WHERE source.id = new.source_id AND made.id = new.derived_id AND made.kind = 'note' AND NOT source.protected;
    UPDATE node SET awake_until = 0 WHERE id = new.source_id;
END;

-- What is derived is hidden while any of its sources is forgotten, superseded or outdated, and for
-- good if something else has been derived from them meanwhile.
CREATE TRIGGER source_changed AFTER UPDATE OF forgotten_at, superseded_at, overruled_at ON node
WHEN EXISTS (SELECT 1 FROM derivation WHERE source_id = new.id) BEGIN
    UPDATE node SET (withdrawn, forgotten_at) = (
        SELECT count(*) > 0, iif(count(*), coalesce(node.forgotten_at, unixepoch()), NULL) FROM derivation
        WHERE derived_id = node.id AND (NOT EXISTS (SELECT 1 FROM standing WHERE standing.id = source_id) OR EXISTS (
            SELECT 1 FROM derivation AS later WHERE later.source_id = derivation.source_id AND later.derived_id > node.id
        ))
    )
    WHERE id IN (SELECT derived_id FROM derivation WHERE source_id = new.id) AND (withdrawn OR forgotten_at IS NULL);
END;

-- The sources that are left are distilled (bit 4) or compiled (bit 8) again.
CREATE TRIGGER derived_withdrawn AFTER UPDATE OF withdrawn ON node WHEN new.withdrawn > old.withdrawn BEGIN
    UPDATE node SET pending = pending | iif(kind = 'run', 8, 4)
    WHERE id IN (SELECT source_id FROM derivation WHERE derived_id = new.id);
END;

CREATE TRIGGER derived_erased AFTER DELETE ON derivation BEGIN
    UPDATE node SET pending = pending | iif(kind = 'run', 8, 4) WHERE id = old.source_id;
END;

CREATE TRIGGER run_forgotten AFTER UPDATE OF forgotten_at ON node WHEN new.kind = 'run' BEGIN
    UPDATE node SET pending = pending | 8 WHERE namespace_id = new.namespace_id AND kind <> 'note' AND kind = 'run';
END;

CREATE TRIGGER source_outdated AFTER INSERT ON conflict BEGIN
    UPDATE node SET overruled_at = overruled_at WHERE id = new.loser_id;  -- Sets off source_changed.
END;

-- Each memory with its rates of decay, and the ages in days of what its base level sums.
-- Salience slows decay only from the age of one day: before it, a slower decay is a lower level.
CREATE VIEW decaying AS
SELECT id, node.salience, protected, confidence, importance, created_at, used_at, folded_count, folded_weight,
       folded_first, unixepoch() AS now, decay AS d, decay / (1 + parameter.salience * node.salience) AS slow,
       max(unixepoch() - created_at, 60) / 86400.0 AS age,
       max(unixepoch() - folded_first, 0) / 86400.0 AS oldest,
       max(unixepoch() - folded_last, 0) / 86400.0 AS youngest,
       max(unixepoch() - (folded_first + folded_last) / 2, 60) / 86400.0 AS middle,
       (folded_last - folded_first) / 86400.0 AS span,
       noise, confidence_half_life,
       (id * 48271 + seed * 69621 + unixepoch() / 60 * 16807) % 2147483647 AS draw
FROM node, parameter WHERE forgotten_at IS NULL;

-- ACT-R's base level is ln Σ weight × age^-d, over a memory's creation and accesses. Folded accesses
-- are taken as evenly spread, which integrates. Each way of forgetting has a floor. Noise is logistic,
-- from a hash of the seed, the id and the minute. `strength` is the part that lasts.
CREATE VIEW activation AS
SELECT *, strength + spreading + noise AS activation FROM (
SELECT *, base_level + protection + interference + suppression + strategic + capacity + downscaling AS strength FROM (
SELECT id, base_level, iif(protected, max(0.0, -base_level), 0.0) AS protection,
       (SELECT max(-1.0, total(amount)) FROM standing_weakening WHERE node_id = id AND way = 'interference') AS interference,
       (SELECT max(-1.0, total(amount)) FROM standing_weakening WHERE node_id = id AND way = 'suppression') AS suppression,
       (SELECT max(-1.0, total(amount)) FROM standing_weakening WHERE node_id = id AND way = 'strategic') AS strategic,
       (SELECT max(-1.0, total(amount)) FROM standing_weakening WHERE node_id = id AND way = 'capacity') AS capacity,
       (SELECT max(-1.0, total(amount)) FROM standing_weakening WHERE node_id = id AND way = 'downscaling') AS downscaling,
       (SELECT working FROM primed WHERE primed.id = level.id) AS spreading,
       iif(noise, noise * ln(2147483648.0 / (
           (draw * draw % 2147483647 + id) * (draw * draw % 2147483647) % 2147483647 + 1
       ) - 1), 0.0) AS noise,
       salience, slow AS decay_rate,
       iif(protected OR confidence_half_life = 0, confidence, confidence * pow(0.5, max(0, now - coalesce(
           iif(used_at >= now + 1, (
               SELECT max(at) FROM access WHERE node_id = id AND kind IN ('get', 'used', 'rehearsal') AND at < now + 1
           ), used_at), created_at
       )) / 86400.0 / confidence_half_life)) AS current_confidence
FROM (
    SELECT *, max(-6.0, ln(
        importance * pow(age, -iif(age < 1, d, slow))
        + (SELECT total(weight * pow(max(now - access.at, 60) / 86400.0, -iif(now - access.at < 86400, d, slow)))
           FROM access WHERE node_id = id AND number > folded_count AND access.at < now + 1)
        + folded_weight * CASE
            WHEN folded_count = 0 OR folded_first >= now + 1 THEN 0
            WHEN span * 86400 < 600 THEN pow(middle, -iif(middle < 1, d, slow))
            ELSE ((pow(min(oldest, 1), 1 - d) - pow(min(youngest, 1), 1 - d)) / (1 - d)
                  + (pow(max(oldest, 1), 1 - slow) - pow(max(youngest, 1), 1 - slow)) / (1 - slow)) / span
        END
    )) AS base_level FROM decaying
) AS level));
