-- All that a person could label: what the judges are asked about, and what has a label already.
-- With no list of questions, it gives those of every question.
SELECT * FROM (
    SELECT model, question_id, turn, criterion, opponent
    FROM log_plan JOIN log_responses USING (plan, response) WHERE kind <> 'probe'
    UNION SELECT model, question_id, turn, criterion, opponent FROM labels
) WHERE $questions::VARCHAR[] IS NULL OR question_id IN (SELECT unnest($questions::VARCHAR[]));
