-- The lines of one batch whose result is not in the log yet, each with its task in today's plan.
SELECT l.call_id, l.kind, model, question_id, turn, arm_code, l.repeat, l.side,
    coalesce(p.criterion, l.criterion), coalesce(p.opponent, l.opponent),
    batch, attempts, request, reserved_usd, response, arm
FROM log_batch_lines l LEFT JOIN log_plan p USING (call_id)
WHERE batch = $batch AND call_id NOT IN (SELECT call_id FROM log_attempts WHERE batch = $batch)
ORDER BY l.rowid;
