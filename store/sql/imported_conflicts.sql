-- Judgments that count as repeats of one another, though the judge was shown different text.
SELECT model, question_id FROM log_attempts GROUP BY judge, model, question_id, turn, side
HAVING count(DISTINCT hash(request)) FILTER (request IS NOT NULL) > 1 ORDER BY ALL;
