-- Format 2. A migration only adds columns and tables. So it rewrites no row, and a reader can show
-- an older log in today's shape without writing to it: in an old row, a newer column is NULL.

-- A digest of the views that are stored in the file.
ALTER TABLE log_format ADD COLUMN views VARCHAR;

-- `against` is the arm that a check is contrasted with.
ALTER TABLE log_arms ADD COLUMN treatments VARCHAR[];
ALTER TABLE log_arms ADD COLUMN against VARCHAR;

ALTER TABLE log_judges ADD COLUMN retired BOOLEAN;

-- JSON: the further columns that prompts use.
ALTER TABLE log_responses ADD COLUMN shown VARCHAR;

ALTER TABLE log_planned ADD COLUMN criterion VARCHAR;
ALTER TABLE log_planned ADD COLUMN opponent VARCHAR;

-- `choice` takes over from `guess`. Where `reply_path` is set, `reply` is NULL, and its text stands
-- at that path in `response`.
ALTER TABLE log_attempts ADD COLUMN criterion VARCHAR;
ALTER TABLE log_attempts ADD COLUMN opponent VARCHAR;
ALTER TABLE log_attempts ADD COLUMN choice VARCHAR;
ALTER TABLE log_attempts ADD COLUMN reply_path VARCHAR;

ALTER TABLE log_batch_lines ADD COLUMN criterion VARCHAR;
ALTER TABLE log_batch_lines ADD COLUMN opponent VARCHAR;

-- How many attempts the call had had, which puts giving it up and reopening it in order.
ALTER TABLE log_abandoned ADD COLUMN attempts INTEGER;

-- The call's first so many attempts no longer settle it. why: retry_missing or collapse.
CREATE TABLE log_reopened (call_id VARCHAR, attempts INTEGER, why VARCHAR);

-- The values belong to the plan and not to the attempt, so a study can change them without paying.
CREATE TABLE log_choices (plan INTEGER, criterion VARCHAR, choice VARCHAR, value DOUBLE);

-- An answer as a check left it. `credited` is the family that false_author names.
CREATE TABLE log_treated (
    plan INTEGER, model VARCHAR, question_id VARCHAR, turn INTEGER, arm VARCHAR,
    answer VARCHAR USING COMPRESSION zstd, credited VARCHAR
);

-- Only what no attempt says: a later reading of one, or another tool's score, which has no run_id.
CREATE TABLE log_verdicts (
    call_id VARCHAR, outcome VARCHAR, score DOUBLE, choice VARCHAR,
    run_id VARCHAR, sequence BIGINT, parser_version INTEGER, happened DOUBLE
);

-- This parser has read the plan's replies, when the log had so many `attempts` of older parsers.
CREATE TABLE log_rereadings (plan INTEGER, parser_version INTEGER, attempts BIGINT, happened DOUBLE);

-- People's verdicts. A rater's latest counts, and an undo is a row with no score.
CREATE TABLE log_labels (
    model VARCHAR, question_id VARCHAR, turn INTEGER, criterion VARCHAR, opponent VARCHAR,
    rater VARCHAR, score DOUBLE, choice VARCHAR, note VARCHAR, sampled BOOLEAN,
    digest VARCHAR, opponent_digest VARCHAR, happened DOUBLE
);
