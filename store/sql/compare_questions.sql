-- The start of a few questions, to know them by.
SELECT question_id, left(arg_min(question, turn), 200) AS question
FROM responses WHERE model IN ($base, $new) AND question_id IN (SELECT unnest($questions))
GROUP BY question_id;
