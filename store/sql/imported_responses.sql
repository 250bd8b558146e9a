SELECT model, question_id, turn, category, question, answer, model_family, shown FROM responses;
