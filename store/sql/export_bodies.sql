-- The text of a run of attempts, in their order. Joining it in SQL would hold every reply in memory.
-- The prompt is the last message of the request, in whichever shape its provider takes.
-- An imported attempt has the prompt alone.
SELECT attempt_row, reply AS judgment,
    coalesce(CASE WHEN json_valid(request) THEN coalesce(
        request ->> '$.messages[#-1].content[0].text', request ->> '$.messages[#-1].content',
        request ->> '$.contents[#-1].parts[0].text', request ->> '$.input'
    ) END, request) AS user_prompt
FROM log_calls WHERE attempt_row BETWEEN $first AND $last;
