-- When each rater last labelled each thing, or took the label back.
SELECT model, question_id, turn, criterion, opponent, rater, max(happened) FROM log_labels GROUP BY ALL;
