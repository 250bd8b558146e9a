-- Copy from the attached log `other` what this one lacks, so that doing it again adds nothing.
-- With the variable planned_only, leave out the attempts of calls outside the current plan.
INSERT INTO log_attempts BY NAME
SELECT * FROM other.log_attempts ANTI JOIN (SELECT run_id, sequence FROM log_attempts) USING (run_id, sequence)
WHERE NOT getvariable('planned_only') OR call_id IN (SELECT call_id FROM log_plan);
INSERT INTO log_runs BY NAME SELECT * FROM other.log_runs ANTI JOIN log_runs USING (run_id);
