-- The digest is the one that a label keeps. It is NULL where the log does not hold the answer.
SELECT model, question_id, turn, sha256(answer) AS digest FROM responses;
