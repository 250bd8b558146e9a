-- Copy from the attached log `other` what this one lacks, so that doing it again adds nothing.
-- With the variable planned_only, leave out the attempts of calls outside the current plan.
INSERT INTO log_attempts
SELECT * FROM other.log_attempts ANTI JOIN (SELECT run_id, sequence FROM log_attempts) USING (run_id, sequence)
WHERE NOT getvariable('planned_only')
    OR call_id IN (SELECT call_id FROM log_planned WHERE plan = (SELECT plan FROM log_current));
INSERT INTO log_runs SELECT * FROM other.log_runs ANTI JOIN log_runs USING (run_id);
INSERT INTO log_events SELECT * FROM other.log_events EXCEPT SELECT * FROM log_events;
INSERT INTO log_abandoned SELECT * FROM other.log_abandoned EXCEPT SELECT * FROM log_abandoned;
