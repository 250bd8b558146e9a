-- Earlier turns too: their answers are part of this turn's prompt.
SELECT turn, cue, before, after
FROM edits WHERE model = $model AND question_id = $question_id AND turn <= $turn ORDER BY turn, start;
