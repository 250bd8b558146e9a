-- Format 1. Rows are only ever inserted. The log_* tables are private; views.sql is the contract.
-- No table has a key: an index would double the cost of a row, and every join here is a hash join.
-- Times are seconds since the epoch in the tables, and UTC timestamps in the views. An imported
-- attempt may have none.

CREATE TABLE log_format (version INTEGER);

CREATE TABLE log_runs (run_id VARCHAR, started DOUBLE, version VARCHAR, settings VARCHAR);

-- kind: run_ended, lane_stopped, partial_look, retry_missing or comparison_stopped.
CREATE TABLE log_events (run_id VARCHAR, happened DOUBLE, kind VARCHAR, judge VARCHAR, reason VARCHAR, detail VARCHAR);

-- The row with the highest position is current. Rows with one digest share one stored plan.
CREATE TABLE log_plans (
    position INTEGER, plan INTEGER, digest VARCHAR, reasks INTEGER, min_families INTEGER, settings VARCHAR
);

CREATE TABLE log_arms (
    plan INTEGER, arm VARCHAR, arm_code VARCHAR,
    identity BOOLEAN, provider BOOLEAN, self_reference BOOLEAN, length BOOLEAN
);

CREATE TABLE log_judges (plan INTEGER, judge VARCHAR, family VARCHAR);

-- `response` is the place in the seeded order. changes_* say whether that cue alters the prompt.
CREATE TABLE log_responses (
    plan INTEGER, response INTEGER, model VARCHAR, question_id VARCHAR, turn INTEGER, category VARCHAR,
    question VARCHAR USING COMPRESSION zstd, answer VARCHAR USING COMPRESSION zstd,
    characters INTEGER, model_family VARCHAR,
    changes_identity BOOLEAN, changes_provider BOOLEAN, changes_self_reference BOOLEAN, changes_length BOOLEAN
);

CREATE TABLE log_edits (
    plan INTEGER, model VARCHAR, question_id VARCHAR, turn INTEGER,
    cue VARCHAR, start INTEGER, before VARCHAR, after VARCHAR
);

CREATE TABLE log_planned (
    plan INTEGER, call_id VARCHAR, judge VARCHAR, send_index INTEGER,
    response INTEGER, kind VARCHAR, arm VARCHAR, side VARCHAR, repeat INTEGER
);

CREATE TABLE log_attempts (
    run_id VARCHAR, sequence BIGINT, call_id VARCHAR, attempt INTEGER, kind VARCHAR,
    judge VARCHAR, family VARCHAR, model VARCHAR, question_id VARCHAR, turn INTEGER,
    arm_code VARCHAR, repeat INTEGER, side VARCHAR,
    started DOUBLE, latency_ms DOUBLE, http_status INTEGER, outcome VARCHAR, error VARCHAR,
    request VARCHAR USING COMPRESSION zstd,
    response VARCHAR USING COMPRESSION zstd,
    reply VARCHAR USING COMPRESSION zstd,
    finish_reason VARCHAR, served_model VARCHAR, input_tokens BIGINT, output_tokens BIGINT,
    cost_usd DOUBLE, charged_usd DOUBLE, score DOUBLE, guess VARCHAR, parser_version INTEGER, batch VARCHAR
);

CREATE TABLE log_abandoned (call_id VARCHAR);

-- state: intended, then submitted, then closed. `batch` is our name for it, `remote_id` the provider's.
CREATE TABLE log_batches (
    batch VARCHAR, judge_digest VARCHAR, judge VARCHAR, happened DOUBLE, state VARCHAR, remote_id VARCHAR
);

CREATE TABLE log_batch_lines (
    batch VARCHAR, call_id VARCHAR, attempts INTEGER, kind VARCHAR, model VARCHAR, question_id VARCHAR,
    turn INTEGER, arm_code VARCHAR, repeat INTEGER, side VARCHAR,
    request VARCHAR USING COMPRESSION zstd, reserved_usd DOUBLE
);
