-- Over the log's whole life. A sum of nothing known is NULL.
SELECT judge, count(*) AS attempts, sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
    round(sum(cost_usd), 9) AS cost_usd, count(cost_usd) AS priced_attempts
FROM calls GROUP BY judge ORDER BY judge;
