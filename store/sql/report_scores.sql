-- In a fixed order, so that sums, and with them the report, are the same every time.
SELECT call_id, model, question_id, turn, category, arm, judge, family, repeat, side, status, score, reason
FROM scores ORDER BY model, question_id, turn, arm, judge, repeat, side;
