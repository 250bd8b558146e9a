-- Where each judge of the current plan stands. It holds no score, so it is safe to watch.
WITH counted AS (
    SELECT judge, count(*) AS planned,
        count(*) FILTER (status = 'scored') AS scored,
        count(*) FILTER (status = 'missing') AS missing,
        count(*) FILTER (status = 'pending') AS pending,
        list_sort(list(DISTINCT reason) FILTER (reason IS NOT NULL)) AS reasons
    FROM log_progress WHERE $places IS NULL OR response IN (SELECT unnest($places::INTEGER[]))
    GROUP BY judge
), by_run AS (
    SELECT run_id, judge AS recorded, count(*) AS attempts, sum(cost_usd) AS cost_usd,
        sum(charged_usd) FILTER (cost_usd IS NULL) AS held_usd,
        count(output_tokens) FILTER (charged_usd IS NULL) AS unpriced
    FROM log_attempts GROUP BY ALL
), spent AS (
    SELECT coalesce(judge, recorded) AS judge, sum(attempts)::BIGINT AS attempts, sum(cost_usd) AS cost_usd,
        sum(held_usd) AS held_usd, sum(unpriced)::BIGINT AS unpriced
    FROM by_run LEFT JOIN log_judge_names USING (run_id, recorded) GROUP BY ALL
), stopped AS (
    SELECT judge, arg_max(reason, happened) AS stop_reason, arg_max(detail, happened) AS stop_detail
    FROM log_events
    WHERE kind = 'lane_stopped' AND run_id = (SELECT arg_max(run_id, started) FROM log_runs)
    GROUP BY judge
)
SELECT judge, family, coalesce(planned, 0) AS planned, coalesce(scored, 0) AS scored,
    coalesce(missing, 0) AS missing, coalesce(pending, 0) AS pending, coalesce(attempts, 0) AS attempts,
    cost_usd, stop_reason, stop_detail, coalesce(reasons, []) AS missing_reasons,
    coalesce(held_usd, 0) AS held_usd, coalesce(unpriced, 0) AS unpriced_attempts
FROM log_judges LEFT JOIN counted USING (judge) LEFT JOIN spent USING (judge) LEFT JOIN stopped USING (judge)
WHERE plan = (SELECT plan FROM log_current) ORDER BY judge;
