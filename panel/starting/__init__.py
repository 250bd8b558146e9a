"""What gets a new study started: a study file, and MT-Bench's data."""
