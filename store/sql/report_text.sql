SELECT model, question_id, turn, question, answer, shown FROM responses
WHERE list_contains($models::VARCHAR[], model) AND list_contains($questions::VARCHAR[], question_id);
