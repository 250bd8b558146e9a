-- A call that only met a rate limit or an account fault has not been given its chance.
INSERT INTO log_abandoned
SELECT call_id FROM log_progress
WHERE status = 'pending' AND response < $responses
    AND call_id IN (
        SELECT call_id FROM log_attempts WHERE list_contains($failures, outcome) AND run_id LIKE $run_id
        GROUP BY call_id HAVING count(*) >= $times
    )
    AND call_id NOT IN (SELECT call_id FROM log_batch_lines SEMI JOIN log_open_batches USING (batch));
