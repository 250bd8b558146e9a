SELECT * FROM labels ORDER BY model, question_id, turn, opponent, rater;
