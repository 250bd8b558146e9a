"""Every section, in the order in which they are computed and shown."""

from typing import Any

from .majority import Majority

SECTIONS: tuple[Any, ...] = (
    Majority,
    # A section may use those above it.
)
