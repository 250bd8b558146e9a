-- What is left to send, in memory that DuckDB may spill. Calls in an open batch are already paid for.
CREATE TABLE IF NOT EXISTS memory.queue (
    judge VARCHAR, send_index INTEGER, call_id VARCHAR, response INTEGER, kind VARCHAR, arm VARCHAR,
    side VARCHAR, repeat INTEGER, attempts INTEGER, unusable INTEGER
);
