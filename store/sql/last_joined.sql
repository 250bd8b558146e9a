-- The order in which models and questions arrived, from the latest plan in which all played.
SELECT settings ->> 'joined' AS joined FROM log_plans WHERE joined IS NOT NULL ORDER BY position DESC LIMIT 1;
