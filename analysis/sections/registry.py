"""Every section, in the order in which they are computed and shown."""

from typing import Any

from .cards import Cards
from .checks import Checks
from .early_stop import EarlyStop
from .majority import Majority
from .noise import Noise
from .people import People
from .self_preference import SelfPreference
from .strengths import ModelStrengths
from .style import Style

SECTIONS: tuple[Any, ...] = (
    EarlyStop,
    ModelStrengths,
    Majority,
    People,
    Noise,
    SelfPreference,
    Checks,
    Style,
    # A section may use those above it.
    Cards,
)
