-- The replies of a few attempts. Finding their rows first spares reading every reply in the log.
SELECT run_id || '-' || sequence AS attempt_id,
    CASE WHEN reply_path IS NULL THEN reply ELSE response ->> reply_path END AS reply
FROM log_attempts
WHERE rowid IN (SELECT rowid FROM log_attempts WHERE call_id IN (SELECT unnest($calls)));
