"""Every section, in the order in which they are computed and shown."""

from typing import Any

SECTIONS: tuple[Any, ...] = ()
