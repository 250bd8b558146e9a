-- The lines of one batch whose result is not in the log yet.
SELECT * FROM log_batch_lines
WHERE batch = $batch AND call_id NOT IN (SELECT call_id FROM log_attempts WHERE batch = $batch);
