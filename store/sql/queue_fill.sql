INSERT INTO memory.queue
SELECT judge, send_index, call_id, response, kind, arm, side, repeat, attempts, unusable
FROM log_progress
WHERE status = 'pending' AND response < $responses AND list_contains($judges, judge)
    AND call_id NOT IN (SELECT call_id FROM log_batch_lines SEMI JOIN log_open_batches USING (batch))
ORDER BY judge, send_index;
