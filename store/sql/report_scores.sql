-- In a fixed order, so that sums, and with them the report, are the same every time.
SELECT * EXCLUDE (send_index)
FROM scores ORDER BY model, question_id, turn, arm, judge, repeat, side, call_id;
