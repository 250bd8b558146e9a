-- Each scored call, with the row of the attempt that counts. report_bodies.sql gives their text.
SELECT attempt_row, judge, arm, model, question_id, turn, repeat, side, score, tstamp
FROM scores JOIN (
    SELECT call_id, arg_min(rowid, coalesce(started, 0)) AS attempt_row, min(started) AS tstamp
    FROM log_attempts WHERE outcome = 'scored' GROUP BY call_id
) USING (call_id)
ORDER BY attempt_row;
