"""Local web pages: one site to read a study's answers and verdicts, and one to label answers."""
