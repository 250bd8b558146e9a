-- The scores of the plan that stood after so many amendments. It may have had other judges, models
-- and arms than today's. There is no row if the log has lost that plan, as a merged one has.
WITH earlier AS (
    SELECT plan, settings ->> '$.design.baseline' AS baseline FROM log_plans
    WHERE json_array_length(settings, '$.lock.amendments') = $amendments ORDER BY position DESC LIMIT 1
), scored AS (
    SELECT call_id, arg_min(score, started) AS score, arg_min(choice, started) AS choice
    FROM log_readings WHERE outcome = 'scored' GROUP BY call_id
)
SELECT
    call_id, model, question_id, turn, category, arm, judge, family, repeat, side,
    if(score IS NULL, 'missing', 'scored') AS status, coalesce(c.value, score) AS score,
    NULL::VARCHAR AS reason, coalesce(opponent, baseline) AS opponent,
    identity, provider, self_reference, length
FROM log_planned p JOIN earlier USING (plan) JOIN log_responses USING (plan, response)
JOIN log_judges USING (plan, judge) JOIN log_arms USING (plan, arm) LEFT JOIN scored USING (call_id)
LEFT JOIN log_choices c ON c.plan = p.plan AND c.criterion = p.criterion AND upper(c.choice) = upper(scored.choice)
WHERE kind <> 'probe' AND against IS NULL AND coalesce(p.criterion, 'overall') = $criterion
ORDER BY model, question_id, turn, arm, judge, repeat, side, call_id;
