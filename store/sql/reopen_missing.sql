INSERT INTO log_reopened (call_id, attempts, why)
SELECT call_id, attempts, 'retry_missing' FROM log_progress
WHERE status = 'missing' AND ($places IS NULL OR response IN (SELECT unnest($places::INTEGER[])))
    AND judge NOT IN (SELECT judge FROM log_judges SEMI JOIN log_current USING (plan) WHERE retired);
