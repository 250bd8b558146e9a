"""Sends the calls that the log says are pending, and logs every attempt.

It is given a `Job`: the log, the judges, and the functions `render` and `read`. It knows nothing
of studies, cues or statistics, and imports only from `store/` and `providers/`.
"""
