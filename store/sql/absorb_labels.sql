-- Copy the labels of the attached log `other` that are later than this log's by the same rater of the same thing.
-- They keep their order, since the last one counts.
INSERT INTO log_labels BY NAME
SELECT * FROM other.log_labels theirs
WHERE NOT EXISTS (
    FROM log_labels ours
    WHERE (ours.model, ours.question_id, ours.turn, ours.criterion, ours.rater) = (theirs.model, theirs.question_id, theirs.turn, theirs.criterion, theirs.rater)
        AND ours.opponent IS NOT DISTINCT FROM theirs.opponent AND ours.happened >= theirs.happened
)
ORDER BY theirs.rowid;
