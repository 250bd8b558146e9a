SELECT arm, answer FROM log_treated SEMI JOIN log_current USING (plan)
WHERE question_id = $question_id AND model IN (SELECT unnest($models::VARCHAR[])) AND turn = $turn;
