-- The calls that a run would not send, under any plan: the settled ones, and those in an open batch.
WITH reopened AS (SELECT call_id, max(attempts) AS forgiven FROM log_reopened GROUP BY call_id)
SELECT call_id FROM log_readings LEFT JOIN reopened USING (call_id) GROUP BY call_id
HAVING bool_or(outcome = 'scored')
    OR bool_or(attempt > coalesce(forgiven, 0) AND (once_scored OR outcome IN ({hopeless})))
    OR count(*) FILTER (attempt > coalesce(forgiven, 0) AND outcome IN ({unusable})) > $reasks
UNION ALL
SELECT call_id FROM log_abandoned LEFT JOIN reopened USING (call_id) WHERE forgiven IS NULL OR attempts > forgiven
UNION ALL
SELECT call_id FROM log_batch_lines SEMI JOIN log_open_batches USING (batch);
