-- The family that the false_author check names for each response.
SELECT model, question_id, turn, credited
FROM log_treated WHERE plan = (SELECT plan FROM log_current) AND credited IS NOT NULL;
