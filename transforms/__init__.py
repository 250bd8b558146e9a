"""From benchmark files to prompts. Nothing here touches the network or the log."""

from .errors import InputError

__all__ = ["InputError"]
