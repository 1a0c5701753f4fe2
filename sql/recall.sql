-- Recall: gather candidates by keyword, vector, graph, speaker, date and neighbouring turn,
-- measure each one, and rank them by a weighted sum.
--
-- In:  the parsed query (retrieval/query.py); the conditions of filters.sql; the size and effort of
--      the search, and the model's scale (retrieval/search.py); a weight :w_* for each measure
--      (learning/signals.py); and what models add to some memories, as JSON objects by id:
--      :association, :rerank and :attention.
-- Out: a row a hit, best first, with its signals, their sum, and the measures behind them.
--
-- CROSS JOIN fixes the order of a join. A chunk's id / :stride is its memory's id. SQLite compiles a
-- CTE again for each mention of it, so the later ones are each mentioned once.
WITH RECURSIVE
-- The memories that may be returned. Every source of candidates goes through this before its cut.
-- `kept` is the share of its match that recency_bias leaves a memory.
eligible AS NOT MATERIALIZED (
    SELECT *, iif(:fade, exp(-:fade * max(:now - at, 0)), 1) AS kept
    FROM node WHERE forgotten_at IS NULL AND coalesce(valid_until > :held_at, 1) /* filters */
),
-- Their chunks.
passage AS NOT MATERIALIZED (
    SELECT chunk.id, kept, at, speaker_key, about_from, about_until
    FROM eligible CROSS JOIN chunk ON chunk.id BETWEEN eligible.id * :stride AND (eligible.id + 1) * :stride - 1
),
-- Any chunk's cosine with the query, computed where it is asked for.
similarity AS NOT MATERIALIZED (
    SELECT id, 1 - vec_distance_cosine(vec_int8(vector), vec_int8(:bytes)) AS cosine
    FROM chunk WHERE vector IS NOT NULL AND :bytes IS NOT NULL
),
-- The ids of the namespaces that are searched.
space AS (SELECT id FROM namespace WHERE name IN (SELECT value FROM json_each(:namespaces))),
-- The periods that the query names.
period AS MATERIALIZED (SELECT value ->> 0 AS first, value ->> 1 AS last FROM json_each(:periods)),

-- KEYWORDS ---------------------------------------------------------------------------------------

-- How many chunks hold each term. Counting stops at the budget, so a common word costs no more.
counted_term AS MATERIALIZED (
    SELECT '"' || value || '"' AS phrase,
           value IN (SELECT value FROM json_each(:speaker_terms)) AS is_name,
           -- Only 60 terms take part, so a long prompt spends none on what is not eligible.
           iif(json_array_length(:terms) <= 60 OR EXISTS (
               SELECT 1 FROM chunk_fts CROSS JOIN eligible ON eligible.id = chunk_fts.rowid / :stride
               WHERE chunk_fts MATCH '"' || value || '"'
           ), (SELECT count(*) FROM (
               SELECT 1 FROM chunk_fts WHERE chunk_fts MATCH '"' || value || '"' LIMIT :postings + 1
           )), 0) AS postings
    FROM json_each(:terms)
),
-- The rarest terms that fit the budget, each with a bit of its own. The rarest of all always
-- takes part; if it is over the budget, only its latest postings do.
term AS MATERIALIZED (
    SELECT phrase, is_name, postings, 1 << rarity AS bit,
           iif(postings <= :postings, 0, (
               SELECT rowid FROM chunk_fts WHERE chunk_fts MATCH phrase
               ORDER BY rowid DESC LIMIT 1 OFFSET :postings
           )) AS earliest
    FROM (SELECT *, row_number() OVER rarest AS rarity, sum(postings) OVER rarest AS spent
          FROM counted_term WHERE postings > 0 WINDOW rarest AS (ORDER BY is_name, postings, phrase))
    WHERE rarity = 1 OR (spent <= :postings AND rarity <= 60)
),
-- Each term in each eligible chunk. Dividing by FTS5's IDF leaves BM25's frequency part: that IDF
-- spans all namespaces, and is zero for a word in half the chunks, as most are in a new file.
posting AS MATERIALIZED (
    SELECT chunk_fts.rowid AS id, bit, is_name, kept, at,
           iif(earliest OR is_name, 1, min(2.2,
               -bm25(chunk_fts) / max(1e-6, ln((:in_file - postings + 0.5) / (postings + 0.5)))
           )) AS frequency
    FROM term CROSS JOIN chunk_fts CROSS JOIN eligible
    WHERE chunk_fts MATCH phrase AND chunk_fts.rowid >= earliest
      AND eligible.id = chunk_fts.rowid / :stride
),
-- Each term's IDF among the chunks searched, smoothed for small stores. A speaker's name counts
-- in the speaker signal instead: a turn that holds it is mostly another person's greeting.
found_term AS MATERIALIZED (
    SELECT bit, is_name, iif(is_name, 0, ln((:size + 20) / (count(*) + 1.0))) AS idf
    FROM posting GROUP BY bit
),
-- The query's whole IDF. Terms that nothing holds count too, so one stray match is worth little.
asked AS MATERIALIZED (
    SELECT 1e-9 + total(idf) + :w_missing_term * ln(:size + 20) * min(20,
               (SELECT count(*) FROM counted_term WHERE postings = 0)
               + (SELECT count(*) FROM term) - count(*)
           ) AS asked_idf,
           coalesce(sum(bit * is_name), 0) AS name_bits
    FROM found_term
),
-- Each chunk's BM25 score, and which terms it holds.
matched AS MATERIALIZED (
    SELECT id, kept, at, sum(idf * frequency) AS bm25, sum(bit) AS bits
    FROM posting CROSS JOIN found_term USING (bit) GROUP BY id
),

-- VECTORS ----------------------------------------------------------------------------------------

-- The cells of the vector index that are nearest to the query, and the query's sketch in each.
probe AS MATERIALIZED (
    SELECT id, distance, vec_quantize_binary(vec_sub(:vector, centre)) AS signs
    FROM (
        SELECT cell.id, vec_distance_l2(centre, :vector) AS distance
        FROM space CROSS JOIN cell ON cell.namespace_id = space.id
        WHERE NOT :exact AND :vector IS NOT NULL ORDER BY distance LIMIT :probes
    ) CROSS JOIN cell USING (id)
),
-- Their members that seem nearest, by the law of cosines: the share of signs that differ
-- estimates the angle at the centre. Then those of them that are eligible.
shortlist AS MATERIALIZED (
    SELECT chunk_id AS id, kept, at FROM (
        SELECT chunk_id FROM probe CROSS JOIN sketch ON sketch.cell_id = probe.id
        ORDER BY distance * distance + radius * (radius - distance * pi() * (
            1 - vec_distance_hamming(vec_bit(sketch.signs), vec_bit(probe.signs)) / (:dimensions / 2.0)
        ))
        LIMIT :shortlist
    ) CROSS JOIN eligible ON eligible.id = chunk_id / :stride
),
-- Chunks that other signals favour, which a search by words or meaning could miss: the named
-- speaker's, those from or about a named period, and under recency_bias the latest.
favoured AS (
    SELECT * FROM (
        SELECT id, kept FROM passage WHERE :speaker IS NOT NULL AND speaker_key = :speaker
        ORDER BY at DESC LIMIT :favoured
    ) UNION ALL SELECT * FROM (
        SELECT id, kept FROM period CROSS JOIN passage
        WHERE at BETWEEN first AND last + 10 * 86400 LIMIT :favoured
    ) UNION ALL SELECT * FROM (
        SELECT id, kept FROM period CROSS JOIN passage
        WHERE about_from BETWEEN first - 31 * 86400 AND last AND about_until >= first LIMIT :favoured
    ) UNION ALL SELECT * FROM (
        SELECT id, kept FROM passage WHERE :fade ORDER BY at DESC LIMIT :favoured
    )
),
-- Exact cosines: for every chunk if there are few, else for the shortlist.
compared AS MATERIALIZED (
    SELECT similarity.id, kept, at, cosine FROM eligible CROSS JOIN similarity
    WHERE :exact AND similarity.id BETWEEN eligible.id * :stride AND (eligible.id + 1) * :stride - 1
    UNION ALL SELECT id, kept, at, cosine FROM shortlist CROSS JOIN similarity USING (id)
),
-- The mean and deviation of this query's cosine over the store: from all of it or from a sample,
-- with the model's usual deviation mixed in at the weight of eight chunks.
scale AS MATERIALIZED (
    SELECT mean, sqrt((squares - n * mean * mean + 8 * :spread * :spread) / (n + 8)) AS deviation
    FROM (
        SELECT count(*) AS n, coalesce(avg(cosine), 0) AS mean, total(cosine * cosine) AS squares
        FROM (
            SELECT cosine FROM compared WHERE :exact
            UNION ALL SELECT * FROM (
                SELECT cosine FROM space CROSS JOIN node INDEXED BY node_by_digest CROSS JOIN similarity
                WHERE NOT :exact AND namespace_id = space.id AND similarity.id = node.id * :stride LIMIT 128
            )
        )
    )
),

-- THE GRAPH --------------------------------------------------------------------------------------

-- The entities within three relations of those that the query names. A step along a relation
-- counts more than one against it, and an entity with over 16 relations is too general to follow.
walk (entity_id, came_from, depth, strength) AS (
    -- A speaker has a signal already, and much of the store is theirs.
    SELECT value, 0, 0, iif(EXISTS (SELECT 1 FROM alias WHERE entity_id = value AND alias.key = :speaker), 0.1, 1)
    FROM json_each(:entities)
    UNION ALL
    SELECT target_id, entity_id, depth + 1, strength * weight * 0.9
    FROM walk CROSS JOIN standing_edge ON source_id = entity_id
    WHERE depth < 3 AND NOT EXISTS (SELECT 1 FROM edge WHERE source_id = entity_id LIMIT 1 OFFSET 16)
      AND target_id <> came_from
    UNION ALL
    SELECT source_id, entity_id, depth + 1, strength * weight * 0.5
    FROM walk CROSS JOIN standing_edge ON target_id = entity_id
    WHERE depth < 3 AND NOT EXISTS (SELECT 1 FROM edge WHERE target_id = entity_id LIMIT 1 OFFSET 16)
      AND source_id <> came_from
    ORDER BY 4 DESC LIMIT 48
),
-- The memories that mention them. Past the query's own entities, only one that has the entity as a
-- claim's subject counts in full. One that merely mentions it shares with the others that do.
linked AS MATERIALIZED (
    SELECT node_id * :stride AS id, max(strength * iif(
        depth = 0 OR EXISTS (SELECT 1 FROM edge WHERE edge.node_id = mention.node_id AND source_id = walk.entity_id),
        1, 1.0 / (SELECT count(*) FROM mention AS other WHERE other.entity_id = walk.entity_id)
    )) AS link
    FROM walk CROSS JOIN mention ON mention.entity_id = walk.entity_id
    WHERE NOT EXISTS (SELECT 1 FROM mention WHERE entity_id = walk.entity_id LIMIT 1 OFFSET 16)
    GROUP BY node_id
),

-- CANDIDATES -------------------------------------------------------------------------------------

-- The best chunks by keyword, by vector, among the favoured, by the graph and by association, with their ranks.
seed AS MATERIALIZED (
    SELECT id, row_number() OVER () AS by_keyword, NULL AS by_vector, NULL AS by_favour
    FROM (SELECT id FROM matched ORDER BY bm25 * kept DESC, at DESC, id DESC LIMIT :candidates)
    UNION ALL
    SELECT id, NULL, row_number() OVER (), NULL
    FROM (SELECT id FROM compared ORDER BY (cosine - :floor) * kept DESC, at DESC, id DESC LIMIT :candidates)
    UNION ALL
    SELECT id, NULL, NULL, row_number() OVER ()
    FROM (SELECT id FROM favoured LEFT JOIN similarity USING (id)
          ORDER BY kept * coalesce(cosine - :floor, 0) DESC, id DESC LIMIT :candidates)
    UNION ALL
    SELECT id, NULL, NULL, NULL FROM linked WHERE link >= 0.25
    UNION ALL
    SELECT key * :stride, NULL, NULL, NULL FROM json_each(:association)
),
-- Those, whatever outdates them, and the turns around the leading ones: an answer often shares
-- nothing with the query, while the question before it does.
candidate AS MATERIALIZED (
    SELECT iif(near.id <> node.id, near.id * :stride, seed.id) AS chunk_id,
           min(iif(near.id <> node.id, NULL, by_keyword)) AS by_keyword,
           min(iif(near.id <> node.id, NULL, by_vector)) AS by_vector
    FROM (SELECT * FROM seed UNION ALL SELECT winner_id * :stride, NULL, NULL, NULL
          FROM seed CROSS JOIN outdating ON loser_id = seed.id / :stride) AS seed
    CROSS JOIN node ON node.id = seed.id / :stride
    LEFT JOIN node AS near INDEXED BY node_by_turn
        ON coalesce(by_keyword, by_vector, by_favour) <= :leaders
       AND near.namespace_id = node.namespace_id AND near.conversation = node.conversation
       AND near.turn BETWEEN node.turn - 1 AND node.turn + 2
    GROUP BY chunk_id ORDER BY chunk_id  -- In this order, `scored` needs no sort.
),
-- Each eligible candidate, once for itself (step 0) and once for each turn up to two steps away.
nearby AS (
    SELECT candidate.*, coalesce(near.turn - node.turn, 0) AS step, near.cues AS near_cues,
           iif(near.id <> node.id, near.id * :stride, chunk_id) AS near_id
    FROM candidate CROSS JOIN eligible AS node ON node.id = chunk_id / :stride
    LEFT JOIN node AS near INDEXED BY node_by_turn
        ON near.namespace_id = node.namespace_id AND near.conversation = node.conversation
       AND near.turn BETWEEN node.turn - 2 AND node.turn + 2 AND near.forgotten_at IS NULL
       AND near.at <= :valid_at
),
-- Both kinds of score side by side, for each candidate and its neighbours.
scored AS (
    SELECT chunk_id, by_keyword, by_vector,
           max(own) FILTER (WHERE step = 0) AS cosine,
           max(own) FILTER (WHERE step = -1) AS cosine_before,
           max(own) FILTER (WHERE step = 1) AS cosine_after,
           total(bm25) FILTER (WHERE step = 0) AS bm25,
           total(bm25) FILTER (WHERE step = -1 AND near_cues & 4) AS bm25_of_question,
           max(iif(step = 0, held, 0)) AS bits,
           max(iif(step = -1, held, 0)) | max(iif(step = -2, held, 0)) AS bits_before,
           max(iif(step = 1, held, 0)) | max(iif(step = 2, held, 0)) AS bits_after
    FROM (SELECT *, coalesce(bits, 0) AS held, (SELECT cosine FROM similarity WHERE id = near_id) AS own
          FROM nearby LEFT JOIN matched ON id = near_id)
    GROUP BY chunk_id
),
-- The best scores in each candidate's conversation.
in_context AS (
    SELECT scored.*, max(cosine) OVER talk AS talk_cosine, max(bm25) OVER talk AS talk_bm25
    FROM scored CROSS JOIN node ON node.id = chunk_id / :stride
    WINDOW talk AS (PARTITION BY namespace_id, conversation)
),

-- RANKING ----------------------------------------------------------------------------------------

-- Every measure that has a weight. Cosines count in deviations above the mean, and BM25 as a share
-- of the best. Turns and notes each have their own measures, so that what suits chat never decides
-- between notes, documents or code.
measured AS (
    SELECT chunk_id, chunk_id / :stride AS node_id, at, kept, start, length, coalesce(link, 0) AS link,
        is_turn * coalesce((cosine - mean) / deviation, 0) AS turn_vector,
        is_turn * bm25 / top_bm25 AS turn_keyword,
        is_turn * coalesce((coalesce(cosine_before, cosine) - mean) / deviation, 0) AS vector_before,
        is_turn * coalesce((coalesce(cosine_after, cosine) - mean) / deviation, 0) AS vector_after,
        (SELECT total(idf) FROM found_term WHERE is_turn AND bit & (bits | bits_before))
            / asked_idf AS terms_so_far,
        (SELECT total(idf) FROM found_term WHERE is_turn AND bit & (bits | bits_before | bits_after))
            / asked_idf AS terms_around,
        bm25_of_question / top_bm25 AS answers,
        is_turn * coalesce((talk_cosine - mean) / deviation, 0) AS conversation_vector,
        is_turn * talk_bm25 / top_bm25 AS conversation_keyword,
        is_turn AND cues & 2 AS asks,
        turn IS 0 AS opens,
        is_turn * ln(min(length, 400) / 120.0) AS turn_length,
        is_turn AND cues & 8 AS tells_time,
        is_turn AND cues & 8 AND :asks_when AS tells_when,
        NOT is_turn AS note,
        (NOT is_turn) * coalesce((cosine - mean) / deviation, 0) AS note_vector,
        (NOT is_turn) * bm25 / top_bm25 AS note_keyword,
        (NOT is_turn) * bm25 / asked_idf AS note_terms,
        NOT is_turn AND bits AND (SELECT total(idf) FROM found_term WHERE bit & bits) > 0.99 * asked_idf
            AS every_term,
        -- A long note outgrows its vector, so its words count for more. It also matches more by chance.
        (NOT is_turn) * bm25 / asked_idf * longness AS long_note_terms,
        (NOT is_turn) * longness AS long_note,
        coalesce(speaker_key = :speaker, bits & name_bits > 0) AS by_speaker,
        coalesce(speaker_key = :speaker AND cues & 1, 0) OR (speaker_key IS NULL AND bits & name_bits)
            AS about_speaker,
        -- People report an event in the days after it, and seldom before.
        coalesce((SELECT exp(-min(max(at - last, 3 * (first - at), 0)) / (10 * 86400.0)) FROM period), 0)
            AS in_period,
        EXISTS (SELECT 1 FROM period WHERE about_from <= last AND about_until >= first
                AND about_until - about_from <= max(last - first, 100 * 86400)) AS about_period,
        iif(:identifiers = '[]' OR NOT bits, 0, (
            SELECT avg(' ' || lower(substr(body, start + 1, length)) || ' ' GLOB value)
            FROM node, json_each(:identifiers) WHERE node.id = chunk_id / :stride
        )) AS identifier,
        -- A document mentions too much in passing for a link to say that it is about the entity.
        coalesce(link, 0) * (NOT is_turn AND length <= 150) AS note_link,
        coalesce(link, 0) * is_turn AS turn_link,
        abs(valence) AS feeling,
        namespace_id IN (SELECT namespace.id FROM json_each(:primary) JOIN namespace ON name = value)
            AS is_primary,
        coalesce(60.0 / (60 + by_vector), 0) AS vector_rank,
        coalesce(60.0 / (60 + by_keyword), 0) AS keyword_rank,
        -- For `relevance`, on scales that hold from one query to the next.
        coalesce((cosine - :unrelated) / :spread, 0) AS closeness,
        coalesce((cosine - mean) / deviation, 0) AS lead,
        -- A memory from the named period holds the query's date words, in effect.
        min(1, (SELECT total(idf) FROM found_term WHERE bit & (bits | bits_before)) / asked_idf
               + :date_share * :date_share * EXISTS (SELECT 1 FROM period WHERE at BETWEEN first AND last))
            AS terms_held,
        ln(:size) AS store_size
    FROM in_context
    CROSS JOIN (SELECT *, conversation IS NOT NULL AS is_turn FROM eligible) AS own ON own.id = chunk_id / :stride
    CROSS JOIN (SELECT *, ln(max(1, min(length / 100.0, 7.4))) AS longness FROM chunk) AS chunk
        ON chunk.id = chunk_id
    CROSS JOIN asked CROSS JOIN scale
    CROSS JOIN (SELECT 1e-9 + coalesce(max(bm25), 0) AS top_bm25 FROM matched)
    LEFT JOIN linked ON linked.id = chunk_id / :stride * :stride
),
-- The terms of activation that come from the caller: spreading from working memory and from
-- `context`, and a penalty for each attribute in `prefer` that differs.
cued AS MATERIALIZED (
    SELECT *,
        iif(EXISTS (SELECT 1 FROM working), (SELECT working FROM primed WHERE id = node_id), 0) + iif(:context IS NULL, 0, coalesce((
            SELECT 2 * max(0, min(1,
                (1 - vec_distance_cosine(vec_int8(vector), vec_int8(:context)) - :no_bearing) / :bearing_span
            )) FROM chunk WHERE id = chunk_id AND vector IS NOT NULL
        ), 0)) AS cueing,
        iif(:prefer = '[]', 0, (
            SELECT -count(*) FROM node, (SELECT value ->> 0 AS trait, value ->> 1 AS wanted FROM json_each(:prefer))
            WHERE node.id = measured.node_id AND wanted IS NOT CASE trait
                WHEN 'kind' THEN kind WHEN 'memory_type' THEN memory_type WHEN 'origin' THEN origin
                WHEN 'speaker' THEN speaker WHEN 'conversation' THEN conversation
                WHEN 'tags' THEN (SELECT value FROM json_each(tags) WHERE value = wanted)
                ELSE (SELECT value FROM json_each(metadata) AS held WHERE '.' || held.key = trait) END
        )) AS mismatch
    FROM measured
),
-- The signals: weighted sums of the measures.
weighed AS NOT MATERIALIZED (
    SELECT *,
        :w_turn_vector * turn_vector + :w_note_vector * note_vector + :w_vector_rank * vector_rank
            AS vector,
        :w_turn_keyword * turn_keyword + :w_note_keyword * note_keyword + :w_note_terms * note_terms
            + :w_long_note_terms * long_note_terms + :w_identifier * identifier
            + :w_every_term * every_term + :w_keyword_rank * keyword_rank AS keyword,
        :w_vector_before * vector_before + :w_vector_after * vector_after + :w_answers * answers
            + :w_terms_so_far * terms_so_far + :w_terms_around * terms_around AS neighbours,
        :w_conversation_vector * conversation_vector
            + :w_conversation_keyword * conversation_keyword AS conversation,
        -- A later step of an answer need not resemble the question, so a link makes up for that.
        (:w_note_link + (:w_note_link > 0) * max(0, -:w_note_vector * note_vector)) * note_link
            + :w_turn_link * turn_link AS graph,
        :w_primary * is_primary AS workspace,
        :w_by_speaker * by_speaker + :w_about_speaker * about_speaker AS speaker,
        :w_in_period * in_period + :w_about_period * about_period + :w_tells_when * tells_when
            AS time,
        :w_asks * asks + :w_opens * opens + :w_turn_length * turn_length
            + :w_tells_time * tells_time + :w_note * note + :w_long_note * long_note AS form,
        :w_feeling * feeling AS emotion,
        coalesce(:association ->> ('$.' || node_id), 0) AS association,
        :w_priming * cueing AS priming,
        :w_preference * max(-2, mismatch) AS preference
    FROM cued
),
-- Each memory at its best chunk, and what outdates it at the time asked about. An outdated sentence
-- counts only if it holds more of the query than the rest. recency_bias takes a share of the match away.
best AS (
    SELECT *, min(0, match * (kept - 1)) AS recency,
           coalesce(:rerank ->> ('$.' || node_id), 0) AS rerank,
           coalesce(:attention ->> ('$.' || node_id), 0) AS attention,
           1 / (1 + exp(-:w_relevance - :w_relevance_closeness * closeness - :w_relevance_lead * lead
                        - :w_relevance_terms_held * terms_held - :w_relevance_store_size * store_size))
               AS own_relevance,
           -- Only the sentence that holds the most can hold more than the rest, so no other is tried.
           (SELECT winner_id FROM (
                SELECT winner_id, text AS ended,
                       (SELECT total(instr(lower(text), substr(value, 1, 5)) > 0) FROM json_each(:terms)) AS held
                FROM ending
                WHERE node_id = matching.node_id AND at <= :valid_at AND coalesce(valid_until > :valid_at, 1)
                ORDER BY text IS NULL DESC, held DESC, at DESC, winner_id DESC LIMIT 1
            ) WHERE ended IS NULL OR held > (
                SELECT total(instr(lower(replace(body, ended, '')), substr(value, 1, 5)) > 0)
                FROM node, json_each(:terms) WHERE node.id = node_id
           )) AS outdated_by
    -- From here on a row has only what orders it, as each step copies it. The last joins the rest.
    FROM (SELECT chunk_id, node_id, at, kept, link, cueing, mismatch, identifier,
                 closeness, lead, terms_held, store_size,
                 max(vector + keyword + neighbours + conversation + speaker + time + form
                     + graph + workspace + priming + preference + emotion + association) AS match,
                 count(*) AS chunks_ranked
          FROM weighed GROUP BY node_id
          -- The rest of the statement is slow for each row, so those that cannot win go here.
          -- One that outdates another gets a head start, as it may yet be lifted.
          ORDER BY min(match, match * kept) + 4 * EXISTS (SELECT 1 FROM conflict WHERE winner_id = node_id) DESC,
                   at DESC, node_id DESC
          LIMIT iif(:threshold IS NULL, :limit + 30, -1)) AS matching
),
-- The leading memories. The current version of a fact ranks as high as any that it outdates would,
-- and those rank below it, by more than activation can undo. A query for an identifier that only
-- the old version holds is a query for that version.
finalist AS (
    SELECT *,
           iif(outdated_by IS NULL, max(merit) OVER fact - merit, -:w_outdated) AS change,
           iif(outdated_by IS NULL, max(own_relevance) OVER fact, own_relevance) AS relevance
    FROM (SELECT *, match + recency + rerank + attention AS merit FROM best)
    WINDOW fact AS (PARTITION BY coalesce(outdated_by, node_id), identifier)
    ORDER BY merit + change DESC, at DESC, node_id DESC LIMIT iif(:threshold IS NULL, :limit + 10, -1)
),
-- Their terms of activation, each read once: the view works a term out anew for each mention of it.
active AS MATERIALIZED (
    SELECT finalist.*, base_level, protection, interference, suppression, strategic, capacity,
           downscaling, noise, cueing + link AS spreading, current_confidence,
           derived, kind = 'skill' AS is_skill,
           coalesce((SELECT max(derived_id) FROM derivation WHERE source_id = node_id), node_id) AS family
    FROM finalist CROSS JOIN activation ON activation.id = node_id CROSS JOIN node ON node.id = node_id
),
-- Activation and confidence are squashed to within their weights, so that they order near-ties and
-- bury nothing. Under strict_actr, what is below the :threshold cannot be retrieved.
ranked AS (
    SELECT *, kept * :w_activation * tanh((level + link) / 4) AS activation,
           kept * :w_confidence * current_confidence AS confidence
    FROM (SELECT *, base_level + protection + interference + suppression + strategic + capacity
                    + downscaling + noise AS level FROM active)
    WHERE :threshold IS NULL OR level + spreading + mismatch >= :threshold
),
-- A skill ranks above the runs that it was compiled from. Distilled text only repeats its sources,
-- so beside one of them it ranks below all else, and takes no other hit's place.
placed AS (
    SELECT *, coalesce(CASE
        WHEN is_skill THEN max(0, max(own) FILTER (WHERE NOT derived) OVER kin + 0.01 - own)
        WHEN derived AND NOT min(derived) OVER kin
        THEN min(0, min(own) FILTER (WHERE NOT derived) OVER () - 0.01 - own)
    END, 0) AS derivation
    FROM (SELECT *, merit + change + activation + confidence AS own FROM ranked)
    WINDOW kin AS (PARTITION BY family)
)
SELECT *, outdated_by IS NOT NULL OR derived AS is_tied,
       -- How much of the shortlist the filters let through. If little, the caller searches wider.
       (SELECT count(*) FROM shortlist) AS passed
FROM (SELECT *, own + derivation AS score FROM placed ORDER BY score DESC, at DESC, node_id DESC LIMIT :limit)
NATURAL JOIN weighed  -- The columns that they share are those of one chunk, and never NULL.
ORDER BY score DESC, at DESC, node_id DESC
