SELECT model, question_id, turn, cue, before, after FROM edits
WHERE list_contains($models::VARCHAR[], model) AND list_contains($questions::VARCHAR[], question_id)
ORDER BY turn, start;
