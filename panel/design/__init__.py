"""From a study file to a plan of calls, and the lock that freezes it."""
