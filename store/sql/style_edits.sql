SELECT model, question_id, turn, cue, start, before, after
FROM edits WHERE list_contains($questions, question_id) AND list_contains($models, model) ORDER BY start;
