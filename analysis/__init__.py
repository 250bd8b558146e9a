"""From a log to figures."""
