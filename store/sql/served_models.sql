-- The models that have answered for each judge of the current plan, the earliest first.
SELECT p.judge, served_model, count(*) AS attempts
FROM log_attempts JOIN log_planned p USING (call_id)
WHERE served_model IS NOT NULL AND plan = (SELECT plan FROM log_current)
GROUP BY p.judge, served_model ORDER BY p.judge, min(started);
