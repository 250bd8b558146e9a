SELECT c.* EXCLUDE (sequence, started) REPLACE (coalesce(today.judge, c.judge) AS judge), arm
FROM log_calls c LEFT JOIN arms USING (arm_code)
LEFT JOIN log_judge_names today ON today.run_id = c.run_id AND today.recorded = c.judge
WHERE attempt_row = $row;
