SELECT count(DISTINCT call_id) FROM log_attempts ANTI JOIN log_plan USING (call_id) WHERE outcome = 'scored';
