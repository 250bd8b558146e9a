-- Some attempts that lie close together.
SELECT attempt_row, attempt_id, call_id, attempt, latency_ms, outcome, error, reply
FROM log_calls WHERE attempt_row BETWEEN $first AND $last AND list_contains($rows, attempt_row)
ORDER BY attempt_row;
