SELECT * FROM responses WHERE model = $model AND question_id = $question_id AND turn = $turn;
