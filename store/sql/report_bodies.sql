-- The text of a run of attempts. Joining it in SQL would hold every reply in memory.
-- The prompt is the last message of the request, in whichever shape its provider takes.
-- An imported attempt has the prompt alone.
SELECT rowid AS attempt_row, reply AS judgment,
    coalesce(CASE WHEN json_valid(request) THEN coalesce(
        request ->> '$.messages[#-1].content', request ->> '$.contents[#-1].parts[0].text'
    ) END, request) AS user_prompt
FROM log_attempts WHERE rowid BETWEEN $first AND $last AND outcome = 'scored';
