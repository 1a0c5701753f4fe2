-- What was outdated in a memory stays so in its revision, where that has the same words.
-- A revision that changes no word also stays in no conflict with what was kept beside it.
-- In: the :old and the :new memory.
INSERT OR IGNORE INTO conflict (loser_id, winner_id, loser_spans, winner_spans, reason, chance, resolution)
SELECT :new, conflict.winner_id,
       iif(ending.text IS NULL AND revision.body = ending.body, NULL, json_group_array(json_array(
           instr(revision.body, coalesce(ending.text, ending.body)) - 1,
           instr(revision.body, coalesce(ending.text, ending.body)) - 1 + length(coalesce(ending.text, ending.body))
       ))),
       winner_spans, reason, chance, iif(resolution IS NULL, NULL, 'older')
FROM ending JOIN conflict ON (loser_id, conflict.winner_id) = (ending.node_id, ending.winner_id)
JOIN node AS revision ON revision.id = :new
WHERE ending.node_id = :old AND ending.valid_until IS NULL AND instr(revision.body, coalesce(ending.text, ending.body))
GROUP BY conflict.id;

INSERT OR IGNORE INTO conflict (loser_id, winner_id, loser_spans, winner_spans, reason, chance, resolution)
SELECT iif(loser_id = :old, :new, loser_id), iif(winner_id = :old, :new, winner_id),
       loser_spans, winner_spans, reason, chance, resolution
FROM conflict
WHERE (loser_id = :old OR winner_id = :old) AND resolution = 'both'
  AND (SELECT body FROM node WHERE id = :old) = (SELECT body FROM node WHERE id = :new)
