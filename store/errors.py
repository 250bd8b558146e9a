"""What can go wrong with a log."""


class LogError(Exception):
    """The log, or a query of it, cannot be used. The message gives the cause and the remedy."""


class WriteError(LogError):
    """Rows could not be stored, as when the disk is full. What was committed before is safe."""
