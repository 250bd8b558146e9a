SELECT count(scored_at) = 0 AND count(reason) > 0 FROM log_progress WHERE kind <> 'probe';
