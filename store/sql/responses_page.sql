-- Some rows of the view `responses`.
SELECT model, question_id, turn, category, question, answer, characters, model_family,
    changes_identity, changes_provider, changes_self_reference, changes_length, shown
FROM log_responses WHERE rowid >= $first AND rowid < $end AND plan = (SELECT plan FROM log_current);
