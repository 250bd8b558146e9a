"""The study file, its judges and the lock that freezes it."""
