WITH counted AS (SELECT run_id, judge AS recorded, kind, outcome, count(*) AS attempts FROM log_attempts GROUP BY ALL)
SELECT coalesce(judge, recorded) AS judge, kind, outcome, sum(attempts)::BIGINT AS attempts
FROM counted LEFT JOIN log_judge_names USING (run_id, recorded) GROUP BY ALL;
