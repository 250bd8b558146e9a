-- Earlier turns too: their answers are part of this turn's prompt.
SELECT model, turn, cue, start, before, after FROM edits
WHERE question_id = $question_id AND model IN (SELECT unnest($models::VARCHAR[])) AND turn <= $turn
ORDER BY model, turn, start;
