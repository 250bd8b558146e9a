-- The text of a few responses, with the model and question of each named in the two lists.
SELECT model, question_id, turn, question, answer FROM responses
WHERE list_contains($models, model) AND list_contains($questions, question_id);
