-- In: :ids, a JSON array of memories. Out: each one's id, and the text that its sentences lie in.
SELECT id, body FROM node WHERE id IN (SELECT value FROM json_each(:ids))
