SELECT count(*) AS looks FROM log_events WHERE kind = 'partial_look';
