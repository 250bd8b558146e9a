SELECT DISTINCT question_id FROM responses;
