-- An imported log has one attempt for each call.
SELECT call_id, kind, repeat, judge, model, question_id, turn, side FROM log_attempts ORDER BY sequence;
