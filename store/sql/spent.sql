-- What counts against the budget, by run and judge: the charges of attempts, and the reservations
-- of lines in open batches. What was sent with no price is given as tokens and output caps.
SELECT run_id, any_value(shard) AS shard, judge, coalesce(sum(charged_usd), 0) AS usd,
    coalesce(sum(input_tokens) FILTER (charged_usd IS NULL), 0)::BIGINT AS unpriced_input,
    coalesce(sum(output_tokens) FILTER (charged_usd IS NULL), 0)::BIGINT AS unpriced_output,
    0 AS unpriced_caps
FROM log_attempts LEFT JOIN (SELECT run_id, settings ->> 'shard' AS shard FROM log_runs) USING (run_id)
GROUP BY run_id, judge
UNION ALL
SELECT NULL, NULL, judge, coalesce(sum(reserved_usd), 0),
    coalesce(sum(strlen(request)) FILTER (reserved_usd IS NULL), 0)::BIGINT, 0,
    count(*) FILTER (reserved_usd IS NULL)
FROM log_batch_lines JOIN log_open_batches USING (batch)
ANTI JOIN (SELECT batch, call_id FROM log_attempts WHERE batch IS NOT NULL) USING (batch, call_id)
GROUP BY judge;
