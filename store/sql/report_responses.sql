-- The responses without their text.
SELECT * EXCLUDE (question, answer, shown) FROM responses;
