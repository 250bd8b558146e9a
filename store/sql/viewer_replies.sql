-- Some attempts that lie close together.
SELECT attempt_row, attempt_id, call_id, attempt, started_at, latency_ms, http_status, outcome, error,
    reply, input_tokens, output_tokens, cost_usd
FROM log_calls WHERE attempt_row BETWEEN $first AND $last AND list_contains($rows, attempt_row)
ORDER BY attempt_row;
