-- The reply that counts, for each of a few calls. Finding their rows first spares reading all replies.
SELECT call_id, reply FROM log_attempts
WHERE rowid IN (
    SELECT arg_min(rowid, coalesce(started, 0)) FROM log_attempts
    WHERE call_id IN (SELECT unnest($calls)) AND outcome = 'scored' GROUP BY call_id
);
