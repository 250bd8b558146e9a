-- Each scored call, with the row of the attempt that counts. export_bodies.sql gives their text.
-- A score from a table of verdicts has no attempt.
SELECT attempt_row, judge, arm, criterion, model, opponent, question_id, turn, repeat, side, score, tstamp
FROM log_scores LEFT JOIN (
    SELECT run_id, sequence, rowid AS attempt_row, started AS tstamp FROM log_attempts
) USING (run_id, sequence)
WHERE status = 'scored'
ORDER BY attempt_row NULLS LAST, model, question_id, turn, opponent, judge, repeat, side;
