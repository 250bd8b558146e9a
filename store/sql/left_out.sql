SELECT count(DISTINCT call_id) FROM log_attempts
ANTI JOIN (SELECT call_id FROM log_planned WHERE plan = (SELECT plan FROM log_current)) USING (call_id)
WHERE outcome = 'scored';
