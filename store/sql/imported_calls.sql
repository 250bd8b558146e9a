-- The calls that came from tables. FastChat's have attempts, and imported_attempts.sql gives those.
SELECT call_id, judge, model, question_id, turn, criterion, opponent, arm, side, repeat, score, choice
FROM scores ANTI JOIN log_attempts USING (call_id);
