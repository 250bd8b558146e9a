-- The first model that answered for each judge of the current plan, from the time $since on.
SELECT p.judge, arg_min(served_model, started)
FROM log_attempts JOIN log_plan p USING (call_id)
WHERE served_model IS NOT NULL AND started >= $since GROUP BY p.judge;
