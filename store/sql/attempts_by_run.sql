SELECT run_id, count(sequence) AS attempts FROM log_runs LEFT JOIN log_attempts USING (run_id) GROUP BY run_id;
