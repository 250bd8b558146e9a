-- A collapse opens a call only once, so that a judge that stays bad cannot be paid for ever.
INSERT INTO log_reopened (call_id, attempts, why)
SELECT call_id, attempts, 'collapse' FROM log_progress
WHERE status = 'missing' AND call_id IN (SELECT unnest($calls::VARCHAR[]))
    AND call_id NOT IN (SELECT call_id FROM log_reopened WHERE why = 'collapse')
RETURNING call_id;
