-- Some rows of the view `calls`.
SELECT * EXCLUDE (sequence, started, attempt_row) FROM log_calls WHERE attempt_row >= $first AND attempt_row < $end;
