-- Each place where `compare --run` has stopped, the latest first.
SELECT detail FROM log_events WHERE kind = 'comparison_stopped' GROUP BY detail ORDER BY max(happened) DESC;
