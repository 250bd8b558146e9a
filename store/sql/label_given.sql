SELECT model, question_id, turn, criterion, opponent, score, choice, note FROM labels WHERE rater = $rater;
