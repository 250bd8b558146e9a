-- What style-adjusted strengths hold equal: each answer's length and Markdown, outside its code.
SELECT model, question_id, turn, length(answer) AS length,
    len(regexp_extract_all(prose, '(?m)^ {0,3}#{1,6}[ \t]')) AS headings,
    len(regexp_extract_all(prose, '(?m)^[ \t]*([-*+]|\d+[.)])[ \t]')) AS lists,
    len(regexp_extract_all(prose, '\*\*[^*\n]+\*\*')) AS bold
FROM (SELECT *, regexp_replace(answer, '(?s)```.*?```', '', 'g') AS prose FROM responses)
WHERE answer IS NOT NULL;
