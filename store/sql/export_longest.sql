-- The most bytes of text in any stretch of so many rows, for each view that holds long texts.
SELECT 'calls', max(bytes) FROM (
    SELECT sum(coalesce(strlen(request), 0) + 2 * coalesce(strlen(response), strlen(reply), 0)) AS bytes
    FROM log_attempts GROUP BY rowid // $rows
)
UNION ALL
SELECT 'responses', max(bytes) FROM (
    SELECT sum(coalesce(strlen(question), 0) + coalesce(strlen(answer), 0) + coalesce(strlen(shown), 0)) AS bytes
    FROM log_responses GROUP BY rowid // $rows
);
