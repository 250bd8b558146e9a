-- Every view. A writer stores these in the file. A reader lays them over an older log in its own
-- memory. Those named log_* are private. A public view gains columns only at its end.
-- A client of DuckDB 1.4 must be able to run them as stored, so they have CASE and never `if`.
-- {unusable} and {hopeless} stand for the lists in outcomes.py.

CREATE OR REPLACE VIEW log_current AS SELECT * FROM log_plans ORDER BY position DESC LIMIT 1;

CREATE OR REPLACE VIEW log_open_batches AS
SELECT batch, judge_digest, any_value(judge) AS judge, min(happened) AS intended, max(remote_id) AS remote_id
FROM log_batches GROUP BY batch, judge_digest HAVING NOT bool_or(state = 'closed');

-- Today's name of each judge of each run. A judge is what it is asked with, whatever it is called.
CREATE OR REPLACE VIEW log_judge_names AS
WITH listed AS (
    SELECT run_id, unnest(settings -> '$.judges[*]') AS judge FROM log_runs
    UNION ALL SELECT NULL, unnest(settings -> '$.judges[*]') FROM log_current
), named AS (
    SELECT run_id, judge ->> 'name' AS name,
        json_merge_patch(judge, '{"name": null, "family": null, "retired": null}')::VARCHAR AS identity
    FROM listed
)
SELECT run_id, earlier.name AS recorded, coalesce(today.name, earlier.name) AS judge
FROM named earlier LEFT JOIN (SELECT name, identity FROM named WHERE run_id IS NULL) today USING (identity)
WHERE run_id IS NOT NULL;

-- The current plan's calls. Format 1 knew one criterion, and no opponent but the baseline.
CREATE OR REPLACE VIEW log_plan AS
SELECT * REPLACE (
    CASE WHEN kind <> 'probe' THEN coalesce(criterion, 'overall') END AS criterion,
    coalesce(opponent, CASE WHEN side IS NOT NULL THEN (SELECT settings ->> '$.design.baseline' FROM log_current) END) AS opponent
)
FROM (SELECT plan, call_id, judge, send_index, response, kind, arm, side, repeat, criterion, opponent FROM log_planned)
WHERE plan = (SELECT plan FROM log_current);

-- Each attempt under its latest reading and under its first, and each call's latest imported score.
CREATE OR REPLACE VIEW log_readings AS
WITH later AS (
    SELECT run_id, sequence, bool_or(outcome = 'scored') AS once_scored,
        arg_max({'outcome': outcome, 'score': score, 'choice': choice}, happened) AS verdict
    FROM log_verdicts WHERE run_id IS NOT NULL GROUP BY run_id, sequence
)
SELECT call_id, run_id, sequence, attempt, coalesce(started, 0) AS started,
    coalesce(verdict.outcome, outcome) AS outcome,
    CASE WHEN verdict IS NULL THEN score ELSE verdict.score END AS score,
    CASE WHEN verdict IS NULL THEN coalesce(choice, guess) ELSE verdict.choice END AS choice,
    score AS first_score, outcome = 'scored' OR once_scored AS once_scored
FROM log_attempts LEFT JOIN later USING (run_id, sequence)
UNION ALL
SELECT call_id, NULL, NULL, 1, happened, outcome, score, choice, score, outcome = 'scored'
FROM log_verdicts WHERE run_id IS NULL
QUALIFY row_number() OVER (PARTITION BY call_id ORDER BY log_verdicts.rowid DESC) = 1;

-- Every call of the current plan, with what its attempts have come to. The earliest score counts.
-- A call that loses its score to a later reading stays settled, so a new parser never spends money.
CREATE OR REPLACE VIEW log_progress AS
WITH reopened AS (
    SELECT call_id, max(attempts) AS forgiven FROM log_reopened GROUP BY call_id
), abandoned AS (
    SELECT call_id FROM log_abandoned LEFT JOIN reopened USING (call_id)
    WHERE forgiven IS NULL OR attempts > forgiven
), tried AS (
    SELECT
        call_id,
        count(*) AS attempts,
        count(*) FILTER (counts AND outcome IN ({unusable})) AS unusable,
        bool_or(counts AND (once_scored OR outcome IN ({hopeless}))) AS settled,
        arg_max(outcome, started) FILTER (outcome IN ({unusable}, {hopeless})) AS failure,
        min(started) FILTER (outcome = 'scored') AS scored_at,
        arg_min(score, started) FILTER (outcome = 'scored') AS score,
        arg_min(choice, started) FILTER (outcome = 'scored') AS choice,
        arg_min(run_id, started) FILTER (outcome = 'scored') AS run_id,
        arg_min(sequence, started) FILTER (outcome = 'scored') AS sequence,
        arg_min(first_score, started) AS first_score
    FROM (SELECT *, attempt > coalesce(forgiven, 0) AS counts FROM log_readings LEFT JOIN reopened USING (call_id))
    GROUP BY call_id
), judged AS (
    SELECT
        p.*, coalesce(attempts, 0) AS attempts, coalesce(unusable, 0) AS unusable,
        scored_at, score, choice, run_id, sequence, first_score,
        CASE
            WHEN scored_at IS NOT NULL THEN NULL
            WHEN settled OR unusable > (SELECT reasks FROM log_current) THEN failure
            WHEN p.call_id IN (SELECT call_id FROM abandoned) THEN 'abandoned'
            WHEN p.judge IN (SELECT judge FROM log_judges SEMI JOIN log_current USING (plan) WHERE retired) THEN 'retired'
        END AS reason
    FROM log_plan p LEFT JOIN tried USING (call_id)
)
SELECT *, CASE WHEN scored_at IS NOT NULL THEN 'scored' WHEN reason IS NOT NULL THEN 'missing' ELSE 'pending' END AS status
FROM judged;

CREATE OR REPLACE VIEW arms AS
SELECT arm, arm_code, identity, provider, self_reference, length,
    coalesce(treatments, list_filter([
        CASE WHEN identity THEN 'identity' END, CASE WHEN provider THEN 'provider' END,
        CASE WHEN self_reference THEN 'self_reference' END, CASE WHEN length THEN 'length' END,
        CASE WHEN disclosed AND NOT provider THEN 'state_provider' END,
        CASE WHEN disclosed AND NOT identity THEN 'state_identity' END
    ], lambda name: name IS NOT NULL)) AS treatments,
    against
FROM log_arms JOIN (
    SELECT plan, (settings ->> '$.design.disclose') = 'true' AND (settings ->> '$.design.kind') <> 'official' AS disclosed
    FROM log_current
) USING (plan);

-- An arm's code depends on the seed, so an attempt from before a new seed is given today's code.
-- That is a lookup and not a join, which would not keep the attempts in their order.
CREATE OR REPLACE VIEW log_calls AS
SELECT
    run_id || '-' || sequence AS attempt_id, call_id, attempt, run_id, kind, judge, family,
    model, question_id, turn, coalesce(codes[arm_code], arm_code) AS arm_code, repeat, side,
    make_timestamp(CAST(started * 1e6 AS BIGINT)) AS started_at, latency_ms, http_status, outcome, error,
    request, response, CASE WHEN reply_path IS NULL THEN reply ELSE response ->> reply_path END AS reply,
    finish_reason, served_model, input_tokens, output_tokens, cost_usd, charged_usd, parser_version, batch,
    CASE WHEN kind <> 'probe' THEN coalesce(criterion, 'overall') END AS criterion,
    coalesce(opponent, CASE WHEN side IS NOT NULL THEN baseline END) AS opponent,
    sequence, started, log_attempts.rowid AS attempt_row
FROM log_attempts, (
    SELECT map(list(earlier), list(today)) AS codes, (SELECT settings ->> '$.design.baseline' FROM log_current) AS baseline
    FROM (SELECT DISTINCT log_arms.arm_code AS earlier, arms.arm_code AS today FROM log_arms JOIN arms USING (arm))
);

CREATE OR REPLACE VIEW calls AS SELECT * EXCLUDE (sequence, started, attempt_row) FROM log_calls;

CREATE OR REPLACE VIEW log_scores AS
SELECT
    call_id, model, question_id, turn, category, arm, judge, family, repeat, side, send_index,
    status, coalesce(c.value, score) AS score, reason, p.criterion, opponent, c.choice,
    run_id || '-' || sequence AS attempt_id, first_score, run_id, sequence
FROM log_progress p JOIN log_responses USING (plan, response) JOIN log_judges USING (plan, judge)
LEFT JOIN log_choices c ON c.plan = p.plan AND c.criterion = p.criterion AND upper(c.choice) = upper(p.choice)
WHERE kind <> 'probe';

CREATE OR REPLACE VIEW scores AS SELECT * EXCLUDE (first_score, run_id, sequence) FROM log_scores;

-- Sides (both or nothing), then repeats, then a family's judges, then families.
CREATE OR REPLACE VIEW panel_scores AS
WITH by_repeat AS (
    SELECT model, question_id, turn, arm, criterion, opponent, family, judge, repeat,
        CASE WHEN count(score) = count(*) AND count(*) = 1 + CAST(count(side) > 0 AS INTEGER) THEN avg(score) END AS score
    FROM scores GROUP BY ALL
), by_judge AS (
    SELECT * EXCLUDE (repeat, score), avg(score) AS score FROM by_repeat GROUP BY ALL
), by_family AS (
    SELECT * EXCLUDE (judge, score), avg(score) AS score FROM by_judge GROUP BY ALL
)
SELECT model, question_id, turn, arm, count(score) AS families,
    CASE WHEN count(score) >= (SELECT min_families FROM log_current) THEN avg(score) END AS score,
    criterion, opponent
FROM by_family GROUP BY model, question_id, turn, arm, criterion, opponent;

CREATE OR REPLACE VIEW edits AS
SELECT model, question_id, turn, cue, start, before, after FROM log_edits WHERE plan = (SELECT plan FROM log_current);

CREATE OR REPLACE VIEW responses AS
SELECT model, question_id, turn, category, question, answer, characters, model_family,
    changes_identity, changes_provider, changes_self_reference, changes_length, shown
FROM log_responses WHERE plan = (SELECT plan FROM log_current);

CREATE OR REPLACE VIEW probes AS
SELECT call_id, model, question_id, turn, arm, judge, choice AS guess, model_family AS truth, status, reason
FROM log_progress JOIN log_responses USING (plan, response) WHERE kind = 'probe';

-- The criteria of each run, and with no `started` today's. `verdicts` are those that its scale allows.
CREATE OR REPLACE VIEW log_criteria AS
WITH listed AS (
    SELECT started, unnest(settings -> '$.criteria[*]') AS one FROM log_runs WHERE (settings ->> 'imported') = 'false'
    UNION ALL SELECT NULL, unnest(settings -> '$.criteria[*]') FROM log_current
)
SELECT started, one ->> 'name' AS name, one ->> 'sha256' AS prompt, coalesce(
    nullif(list_sort([upper(choice) FOR choice IN json_keys(one, '$.choices')])::VARCHAR, '[]'), one ->> 'scale'
) AS verdicts
FROM listed;

-- Each rater's latest label, for as long as the answers and the scale are those that the rater saw.
-- A label follows its criterion to a new name, and stays with the name when the words change.
CREATE OR REPLACE VIEW labels AS
WITH today AS (
    FROM log_criteria WHERE started IS NULL
), renamed AS (
    SELECT l.* REPLACE (coalesce(today.name, l.criterion) AS criterion), seen.verdicts
    FROM (SELECT *, log_labels.rowid AS position FROM log_labels) l
    ASOF LEFT JOIN (FROM log_criteria WHERE started IS NOT NULL) seen ON seen.name = l.criterion AND seen.started <= l.happened
    LEFT JOIN today ON today.prompt = seen.prompt AND today.verdicts = seen.verdicts
), latest AS (
    SELECT renamed.* FROM renamed LEFT JOIN today ON today.name = renamed.criterion
    WHERE opponent IS NOT NULL OR coalesce(renamed.verdicts = today.verdicts, true)
    QUALIFY row_number() OVER (PARTITION BY model, question_id, turn, criterion, opponent, rater ORDER BY position DESC) = 1
), answers AS (
    SELECT model, question_id, turn, sha256(answer) AS digest
    FROM responses SEMI JOIN log_labels USING (question_id, turn)
)
SELECT l.model, l.question_id, l.turn, l.criterion, l.opponent, rater,
    coalesce(c.value, score) AS score, l.choice, note, sampled,
    make_timestamp(CAST(happened * 1e6 AS BIGINT)) AS labelled_at
FROM latest l JOIN answers own USING (model, question_id, turn)
LEFT JOIN answers other ON other.model = l.opponent AND other.question_id = l.question_id AND other.turn = l.turn
LEFT JOIN (SELECT * FROM log_choices SEMI JOIN log_current USING (plan)) c
    ON c.criterion = l.criterion AND upper(c.choice) = upper(l.choice)
WHERE score IS NOT NULL AND (l.digest IS NULL OR l.digest = own.digest)
    AND (l.opponent_digest IS NULL OR l.opponent_digest = other.digest);

CREATE OR REPLACE VIEW runs AS
SELECT
    run_id, make_timestamp(CAST(started * 1e6 AS BIGINT)) AS started_at,
    make_timestamp(CAST(happened * 1e6 AS BIGINT)) AS ended_at, version, settings
FROM log_runs LEFT JOIN (SELECT run_id, happened FROM log_events WHERE kind = 'run_ended') USING (run_id);
