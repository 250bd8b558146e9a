-- It reads no text. The question narrows the search, since its column is much smaller than the ids'.
SELECT rowid FROM log_attempts
WHERE question_id = $question_id AND call_id IN (SELECT unnest($calls::VARCHAR[]));
