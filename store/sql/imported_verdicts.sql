SELECT call_id FROM log_verdicts WHERE run_id IS NULL;
