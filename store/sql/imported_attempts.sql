-- A judgment of FastChat's is a call with one attempt.
SELECT call_id, judge, model, question_id, turn, opponent, side, repeat FROM log_calls ORDER BY sequence;
