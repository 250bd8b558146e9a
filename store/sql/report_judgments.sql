-- Each scored call with the attempt that counts, for FastChat's format.
-- The prompt is the last message of the request, in whichever shape its provider takes.
SELECT p.judge, p.arm, a.model, a.question_id, a.turn, p.repeat, p.side, p.score, a.started AS tstamp,
    a.reply AS judgment,
    CASE WHEN json_valid(a.request) THEN coalesce(
        a.request ->> '$.messages[#-1].content', a.request ->> '$.contents[#-1].parts[0].text'
    ) END AS user_prompt
FROM log_attempts a JOIN log_progress p ON a.call_id = p.call_id AND a.started = p.scored_at
WHERE a.outcome = 'scored' AND p.kind <> 'probe';
