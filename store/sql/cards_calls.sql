-- What each judge's attempts on one criterion cost and took. A line of a batch has no time of its own.
SELECT judge, count(*) FILTER (outcome = 'scored') AS scored,
    round(sum(cost_usd), 9) AS cost_usd, count(*) FILTER (outcome = 'scored' AND cost_usd IS NULL) AS unpriced,
    median(latency_ms) FILTER (outcome = 'scored' AND batch IS NULL) AS latency_ms
FROM (
    SELECT coalesce(names.judge, calls.judge) AS judge, outcome, cost_usd, latency_ms, batch
    FROM calls LEFT JOIN log_judge_names names ON names.run_id = calls.run_id AND recorded = calls.judge
    WHERE criterion = $criterion
) GROUP BY judge;
