SELECT model, question_id, turn, question, answer, shown, changes_length FROM responses;
