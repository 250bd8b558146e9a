-- tallies.sql, for a format 1 log that a run of the first release is holding.
WITH counted AS (
    SELECT judge, count(*) AS planned,
        count(*) FILTER (status = 'scored') AS scored,
        count(*) FILTER (status = 'missing') AS missing,
        count(*) FILTER (status = 'pending') AS pending,
        list_sort(list(DISTINCT reason) FILTER (reason IS NOT NULL)) AS reasons
    FROM log_progress GROUP BY judge
), spent AS (
    SELECT judge, count(*) AS attempts, sum(cost_usd) AS cost_usd FROM log_attempts GROUP BY judge
), stopped AS (
    SELECT judge, arg_max(reason, happened) AS stop_reason, arg_max(detail, happened) AS stop_detail
    FROM log_events
    WHERE kind = 'lane_stopped' AND run_id = (SELECT arg_max(run_id, started) FROM log_runs)
    GROUP BY judge
)
SELECT judge, family, coalesce(planned, 0) AS planned, coalesce(scored, 0) AS scored,
    coalesce(missing, 0) AS missing, coalesce(pending, 0) AS pending, coalesce(attempts, 0) AS attempts,
    cost_usd, stop_reason, stop_detail, coalesce(reasons, []) AS missing_reasons
FROM log_judges LEFT JOIN counted USING (judge) LEFT JOIN spent USING (judge) LEFT JOIN stopped USING (judge)
WHERE plan = (SELECT plan FROM log_current) ORDER BY judge;
