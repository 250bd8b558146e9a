-- What counts against the budget, by run: attempts, and the reservations of lines in open batches.
SELECT run_id, sum(charged_usd) AS usd FROM log_attempts GROUP BY run_id
UNION ALL
SELECT NULL, sum(reserved_usd)
FROM log_batch_lines SEMI JOIN log_open_batches USING (batch)
ANTI JOIN (SELECT batch, call_id FROM log_attempts WHERE batch IS NOT NULL) USING (batch, call_id);
