-- What counts against the budget, by run and judge: the charges of attempts, the tokens of those
-- that were logged with no price, and the reservations of lines in open batches.
SELECT run_id, judge, coalesce(sum(charged_usd), 0) AS usd,
    coalesce(sum(input_tokens) FILTER (charged_usd IS NULL), 0)::BIGINT AS unpriced_input,
    coalesce(sum(output_tokens) FILTER (charged_usd IS NULL), 0)::BIGINT AS unpriced_output
FROM log_attempts GROUP BY run_id, judge
UNION ALL
SELECT NULL, judge, coalesce(sum(reserved_usd), 0), 0, 0
FROM log_batch_lines JOIN log_open_batches USING (batch)
ANTI JOIN (SELECT batch, call_id FROM log_attempts WHERE batch IS NOT NULL) USING (batch, call_id)
GROUP BY judge;
