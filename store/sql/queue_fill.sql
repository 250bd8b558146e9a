-- $places, if given, lists the responses to send, in order. Calls in an open batch are paid for
-- already. A call that a collapse has reopened has no further chance, so it waits until others have
-- shown that the judge is sound again.
INSERT INTO memory.queue
WITH chosen AS (
    SELECT unnest($places::INTEGER[]) AS response, generate_subscripts($places::INTEGER[], 1) - 1 AS place
)
SELECT judge,
    (CASE
        WHEN place IS NOT NULL THEN place
        WHEN call_id IN (SELECT call_id FROM log_reopened WHERE why = 'collapse') THEN 1 ELSE 0
    END::BIGINT << 32) + send_index AS position,
    coalesce(place, response), attempts, unusable, response, arm,
    call_id, kind, model, question_id, turn, arm_code, repeat, side, criterion, opponent
FROM log_progress JOIN log_responses USING (plan, response) JOIN log_arms USING (plan, arm)
LEFT JOIN chosen USING (response)
WHERE status = 'pending' AND list_contains($judges, judge) AND ($places IS NULL OR place IS NOT NULL)
    AND ($calls IS NULL OR call_id IN (SELECT unnest($calls::VARCHAR[])))
    AND call_id NOT IN (SELECT call_id FROM log_batch_lines SEMI JOIN log_open_batches USING (batch))
ORDER BY judge, position;
