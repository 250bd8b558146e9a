SELECT model, question_id, turn, question, answer, shown FROM responses
