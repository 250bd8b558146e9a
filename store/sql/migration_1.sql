-- Format 1. Rows are only ever inserted. The log_* tables are private; the views are the contract.
-- No table has a key: an index would double the cost of a row, and every join here is a hash join.
-- Times are seconds since the epoch in the tables, and UTC timestamps in the views. An imported
-- attempt may have none.

CREATE TABLE log_format (version INTEGER);

CREATE TABLE log_runs (run_id VARCHAR, started DOUBLE, version VARCHAR, settings VARCHAR);

-- kind: run_ended, lane_stopped or partial_look.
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

CREATE VIEW log_current AS SELECT * FROM log_plans ORDER BY position DESC LIMIT 1;

-- Every call of the current plan, with what its attempts have come to.
CREATE VIEW log_progress AS
WITH tried AS (
    SELECT
        call_id,
        count(*) AS attempts,
        count(*) FILTER (outcome IN ('no_verdict', 'ambiguous', 'out_of_range', 'truncated')) AS unusable,
        bool_or(outcome IN ('refused', 'too_long')) AS hopeless,
        min(coalesce(started, 0)) FILTER (outcome = 'scored') AS scored_at,
        arg_min(score, coalesce(started, 0)) FILTER (outcome = 'scored') AS score,
        arg_max(outcome, coalesce(started, 0)) FILTER (
            outcome IN ('no_verdict', 'ambiguous', 'out_of_range', 'truncated', 'refused', 'too_long')
        ) AS failure
    FROM log_attempts GROUP BY call_id
), judged AS (
    SELECT
        p.*, coalesce(attempts, 0) AS attempts, coalesce(unusable, 0) AS unusable, scored_at, score,
        CASE
            WHEN scored_at IS NOT NULL THEN NULL
            WHEN hopeless OR unusable > (SELECT reasks FROM log_current) THEN failure
            WHEN p.call_id IN (SELECT call_id FROM log_abandoned) THEN 'abandoned'
        END AS reason
    FROM log_planned p LEFT JOIN tried USING (call_id)
    WHERE p.plan = (SELECT plan FROM log_current)
)
SELECT *, CASE WHEN scored_at IS NOT NULL THEN 'scored' WHEN reason IS NOT NULL THEN 'missing' ELSE 'pending' END AS status
FROM judged;

CREATE VIEW log_open_batches AS
SELECT batch, judge_digest, any_value(judge) AS judge, min(happened) AS intended, max(remote_id) AS remote_id
FROM log_batches GROUP BY batch, judge_digest HAVING NOT bool_or(state = 'closed');

CREATE VIEW calls AS
SELECT
    run_id || '-' || sequence AS attempt_id, call_id, attempt, run_id, kind, judge, family,
    model, question_id, turn, arm_code, repeat, side,
    make_timestamp(CAST(started * 1e6 AS BIGINT)) AS started_at, latency_ms, http_status, outcome, error,
    request, response, reply, finish_reason, served_model, input_tokens, output_tokens, cost_usd,
    charged_usd, parser_version, batch
FROM log_attempts;

CREATE VIEW scores AS
SELECT
    call_id, model, question_id, turn, category, arm, judge, family, repeat, side, send_index,
    status, score, reason
FROM log_progress JOIN log_responses USING (plan, response) JOIN log_judges USING (plan, judge)
WHERE kind <> 'probe';

-- Sides (both or nothing), then repeats, then a family's judges, then families.
CREATE VIEW panel_scores AS
WITH by_repeat AS (
    SELECT model, question_id, turn, arm, family, judge,
        CASE WHEN count(score) = count(*) AND count(*) = 1 + CAST(count(side) > 0 AS INTEGER) THEN avg(score) END AS score
    FROM scores GROUP BY model, question_id, turn, arm, family, judge, repeat
), by_judge AS (
    SELECT model, question_id, turn, arm, family, avg(score) AS score
    FROM by_repeat GROUP BY model, question_id, turn, arm, family, judge
), by_family AS (
    SELECT model, question_id, turn, arm, avg(score) AS score
    FROM by_judge GROUP BY model, question_id, turn, arm, family
)
SELECT model, question_id, turn, arm, count(score) AS families,
    CASE WHEN count(score) >= (SELECT min_families FROM log_current) THEN avg(score) END AS score
FROM by_family GROUP BY model, question_id, turn, arm;

CREATE VIEW arms AS
SELECT * EXCLUDE (plan) FROM log_arms WHERE plan = (SELECT plan FROM log_current);

CREATE VIEW edits AS
SELECT * EXCLUDE (plan) FROM log_edits WHERE plan = (SELECT plan FROM log_current);

CREATE VIEW responses AS
SELECT * EXCLUDE (plan, response) FROM log_responses WHERE plan = (SELECT plan FROM log_current);

CREATE VIEW probes AS
SELECT call_id, model, question_id, turn, arm, judge, guess, model_family AS truth, status, reason
FROM log_progress JOIN log_responses USING (plan, response)
LEFT JOIN (
    SELECT call_id, arg_min(guess, started) AS guess FROM log_attempts WHERE guess IS NOT NULL GROUP BY call_id
) USING (call_id)
WHERE kind = 'probe';

CREATE VIEW runs AS
SELECT
    run_id, make_timestamp(CAST(started * 1e6 AS BIGINT)) AS started_at,
    make_timestamp(CAST(happened * 1e6 AS BIGINT)) AS ended_at, version, settings
FROM log_runs LEFT JOIN (SELECT run_id, happened FROM log_events WHERE kind = 'run_ended') USING (run_id);
