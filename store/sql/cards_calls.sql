-- What each judge's attempts on one criterion cost and took. A line of a batch has no time of its own.
SELECT judge, count(*) AS attempts, count(*) FILTER (outcome = 'scored') AS scored,
    round(sum(cost_usd), 9) AS cost_usd, count(*) FILTER (outcome = 'scored' AND cost_usd IS NULL) AS unpriced,
    median(latency_ms) FILTER (outcome = 'scored' AND batch IS NULL) AS latency_ms
FROM calls WHERE $criterion IS NOT NULL GROUP BY judge;
