-- The plan's replies that an older parser has read, without their bodies.
CREATE OR REPLACE TABLE memory.rereading AS
SELECT a.rowid AS attempt_row, call_id, run_id, sequence, p.judge, p.kind, p.criterion, p.side, r.outcome, r.score, r.choice
FROM log_attempts a JOIN log_plan p USING (call_id) JOIN log_readings r USING (call_id, run_id, sequence)
WHERE parser_version < $version AND a.outcome IN ('scored', {unusable})
ORDER BY attempt_row;
