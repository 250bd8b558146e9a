"""Every section, in the order in which they are computed and shown."""

from typing import Any

from .early_stop import EarlyStop
from .majority import Majority
from .noise import Noise
from .strengths import ModelStrengths

SECTIONS: tuple[Any, ...] = (
    EarlyStop,
    ModelStrengths,
    Majority,
    Noise,
    # A section may use those above it.
)
