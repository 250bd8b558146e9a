SELECT model, question_id, turn, answer
FROM responses WHERE list_contains($questions, question_id) AND list_contains($models, model);
