-- The first run to score is the one with the fewest amendments, whatever the clocks said.
SELECT
    (
        SELECT settings FROM log_runs
        WHERE run_id IN (SELECT run_id FROM log_attempts WHERE outcome = 'scored')
        ORDER BY json_array_length(settings, '$.lock.amendments'), started LIMIT 1
    ) AS first_settings,
    count(*) FILTER (kind = 'partial_look') AS looks,
    count(*) FILTER (kind = 'retry_missing') AS retries,
    EXISTS (FROM log_verdicts WHERE run_id IS NOT NULL) AS reread
FROM log_events;
