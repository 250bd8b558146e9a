-- The responses without their text.
SELECT * EXCLUDE (question, answer) FROM responses;
