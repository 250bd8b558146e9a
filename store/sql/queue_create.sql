-- What is left to send, in memory that DuckDB may spill. The columns are those of rows.Queued.
CREATE TABLE IF NOT EXISTS memory.queue (
    judge VARCHAR, position BIGINT, place INTEGER, attempts INTEGER, unusable INTEGER, response INTEGER, arm VARCHAR,
    call_id VARCHAR, kind VARCHAR, model VARCHAR, question_id VARCHAR, turn INTEGER, arm_code VARCHAR,
    repeat INTEGER, side VARCHAR, criterion VARCHAR, opponent VARCHAR
);
