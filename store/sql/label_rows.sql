SELECT * EXCLUDE (labelled_at) FROM labels;
