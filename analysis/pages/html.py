"""Renders a page. Whatever a template is given stays text."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from ...transforms.text import printable


def render(
    template: Path,
    filters: Mapping[str, Callable[..., Any]] | None = None,
    folders: Sequence[Path] = (),
    **values: object,
) -> str:
    """Fill `template`, which may extend `base.html.jinja` and include the files beside it.

    It may also include those in `folders`.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, *folders, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters or {})
    page = environment.get_template(template.name).render(values)
    # Escaping leaves the controls that reorder text, and half surrogate pairs.
    return printable(page.replace("\r\n", "\n"))


def notebook(blocks: Sequence[object]) -> str:
    """Paragraphs, which are strings, and tables, for a notebook's cell."""
    return render(Path(__file__).with_name("plain.html.jinja"), blocks=blocks)
