-- The columns are those of rows.StoredReply.
SELECT r.* EXCLUDE (attempt_row), http_status, response
FROM (SELECT * FROM memory.rereading WHERE attempt_row >= $first AND attempt_row < $end) r
JOIN (SELECT rowid AS attempt_row, http_status, response FROM log_attempts WHERE rowid >= $first AND rowid < $end) USING (attempt_row);
