SELECT detail FROM log_events WHERE kind = 'comparison_stopped' ORDER BY happened DESC;
