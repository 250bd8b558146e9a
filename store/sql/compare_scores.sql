-- The calls that may bear on a comparison of two models, as they stand during a run.
SELECT model, question_id, turn, arm, judge, family, repeat, side, status, score, reason, criterion, opponent
FROM scores WHERE model IN ($base, $new) OR opponent IN ($base, $new)
ORDER BY model, question_id, turn, arm, judge, repeat, side, criterion, opponent;
