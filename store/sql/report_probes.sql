SELECT model, question_id, turn, arm, judge, guess, truth, status
FROM probes ORDER BY model, question_id, turn, arm, judge;
