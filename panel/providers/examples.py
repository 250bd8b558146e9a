"""The judges that templates and messages suggest. Models get retired, so they stand here alone.

`python loadtest/example_judges.py` checks them, and the docs, against the notices of shutdown.
"""

EXAMPLE_JUDGES = ("openai/gpt-6.2-sol", "anthropic/claude-sonnet-5-5", "gemini/gemini-4-neon")
# A judge that reasons can spend a smaller cap before it has written a word, and that is paid for.
SUGGESTED_CAP = 16_000
