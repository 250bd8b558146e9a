-- Each response's panel score on each criterion, in one arm. In pairs it is the mean of its games,
-- and a game is stored once, so the opponent's end is added here.
WITH ends AS (
    SELECT model, question_id, turn, criterion, score FROM panel_scores WHERE arm = $arm
    UNION ALL
    SELECT opponent, question_id, turn, criterion, 1 - score FROM panel_scores
    WHERE arm = $arm AND opponent IS NOT NULL
)
SELECT model, question_id, turn, criterion, avg(score) AS score FROM ends GROUP BY ALL
