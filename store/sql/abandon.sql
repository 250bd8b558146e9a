-- A call that only met a rate limit or an account fault has not been given its chance.
INSERT INTO log_abandoned (call_id, attempts)
SELECT call_id, attempts FROM log_progress
WHERE status = 'pending' AND ($places IS NULL OR response IN (SELECT unnest($places::INTEGER[])))
    AND call_id IN (
        SELECT call_id FROM log_attempts
        LEFT JOIN (SELECT call_id, max(attempts) AS forgiven FROM log_reopened GROUP BY call_id) USING (call_id)
        WHERE outcome IN ({failures}) AND run_id LIKE $run_id AND attempt > coalesce(forgiven, 0)
        GROUP BY call_id HAVING count(*) >= $times
    )
    AND call_id NOT IN (SELECT call_id FROM log_batch_lines SEMI JOIN log_open_batches USING (batch));
