"""What every table of a study file shares: loose spelling, and help with an unknown key."""

import re
from typing import Annotated, Any, ClassVar, cast

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)
from pydantic_core import PydanticCustomError

from ...transforms.errors import suggestion

SPELLINGS = {"license": "licence", "google": "gemini"}


def word(value: object) -> object:
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def listed(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


Name = Annotated[str, Field(min_length=1, max_length=500)]
Names = Annotated[list[Name], BeforeValidator(listed), Field(min_length=1)]
Positive = Annotated[float, Field(gt=0)]


class Table(BaseModel):
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True
    )
    home: ClassVar[str | None] = None
    """Where the table stands in the file, for a key that is found somewhere else."""
    advice: ClassVar[str] = ""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        known: dict[str, Any] = {}
        for typed, value in cast(dict[str, Any], given).items():
            key = SPELLINGS.get(str(word(typed)), str(word(typed)))
            if key in known or key not in cls.model_fields:
                why = "is given twice. Keep one." if key in known else _unknown(key, cls)
                raise PydanticCustomError("key", "{why}", {"key": typed, "why": why})
            known[key] = value
        return known


def _unknown(key: str, table: type[Table]) -> str:
    homes = (t.home for t in Table.__subclasses__() if t.home and key in t.model_fields)
    home = next(homes, None)
    advice = f"It belongs {home}." if home else suggestion(key, table.model_fields)
    return f"is not a known key here. {advice} {table.advice}".strip()
