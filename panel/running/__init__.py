"""Sends a plan's calls, one lane a judge. It knows nothing of cues or statistics."""
