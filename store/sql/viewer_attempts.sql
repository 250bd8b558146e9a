-- A page of attempts. The rows are chosen first, so that only those are read whole.
WITH chosen AS (
    SELECT a.rowid AS attempt_row, coalesce(today.judge, a.judge) AS judge,
        CASE $sort WHEN 'slowest' THEN latency_ms WHEN 'dearest' THEN cost_usd END AS figure
    FROM log_attempts a LEFT JOIN log_judge_names today ON today.run_id = a.run_id AND today.recorded = a.judge
    WHERE ($judge::VARCHAR IS NULL OR coalesce(today.judge, a.judge) = $judge)
        AND ($outcome::VARCHAR IS NULL OR outcome = $outcome OR $outcome = 'failed' AND outcome <> 'scored')
        AND ($kind::VARCHAR IS NULL OR kind = $kind)
    ORDER BY figure DESC NULLS LAST, attempt_row DESC LIMIT $size OFFSET $start
)
SELECT attempt_row, chosen.judge, kind, model, question_id, turn, attempt, started_at, latency_ms,
    http_status, outcome, error, input_tokens, output_tokens, cost_usd
FROM chosen JOIN log_calls USING (attempt_row) ORDER BY figure DESC NULLS LAST, attempt_row DESC;
