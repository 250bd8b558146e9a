-- Each call's score as it was first read, and whether the call was opened again after it had failed.
SELECT call_id, first_score, call_id IN (SELECT call_id FROM log_reopened WHERE why = 'retry_missing') AS retried
FROM log_scores WHERE criterion = $criterion;
