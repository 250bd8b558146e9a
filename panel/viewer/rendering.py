"""Fills the templates. Whatever users and models wrote stays text."""

import json
from functools import cache
from pathlib import Path
from typing import Any, cast

import jinja2
from markupsafe import Markup

from ...analysis import wording
from ...transforms.text import printable
from .addresses import Address
from .prose import prose


def render(name: str, address: Address, /, **values: object) -> str:
    page = _templates().get_template(f"{name}.html.jinja").render(values, address=address)
    # Escaping leaves the controls that reorder text, and half surrogate pairs.
    return printable(page.replace("\r\n", "\n"))


def _with_code(sentence: str) -> Markup:
    """Our own sentences put commands between backticks."""
    parts = sentence.split("`")
    code = Markup("<code>{}</code>").format
    return Markup().join(code(part) if place % 2 else part for place, part in enumerate(parts))


def _passages(value: object) -> list[str]:
    """A further column's value, which is a text, a list of them, or any other JSON."""
    values = cast("list[Any]", value) if isinstance(value, list) else [value]
    return [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values]


def _score(value: float | None) -> str:
    """With no zeros at its end, so that a judge's 7 is not written as a mean."""
    return wording.ABSENT if value is None else f"{round(value, 2):z.10g}".replace("-", "−")


def _dollars(usd: float | None) -> str:
    if usd is None:
        return wording.ABSENT
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Any] = {
        "prose": prose,
        "with_code": _with_code,
        "passages": _passages,
        "score": _score,
        "dollars": _dollars,
        "thousands": "{:,}".format,
        "number": wording.number,
        "signed": wording.signed,
        "percent": wording.percent,
        "counted": wording.counted,
        "ranks": wording.ranks,
    }
    environment.filters.update(filters)
    return environment
