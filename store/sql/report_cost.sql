-- Over the log's whole life, under each judge's name of today. A sum of nothing known is NULL.
SELECT coalesce(n.judge, a.judge) AS judge, count(*) AS attempts,
    sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
    round(sum(cost_usd), 9) AS cost_usd, count(cost_usd) AS priced_attempts
FROM log_attempts a LEFT JOIN log_judge_names n ON n.run_id = a.run_id AND n.recorded = a.judge
GROUP BY ALL ORDER BY 1;
