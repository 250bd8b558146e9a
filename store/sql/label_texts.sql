SELECT model, question_id, turn, question, answer, shown FROM responses
WHERE question_id IN (SELECT unnest($questions::VARCHAR[]));
