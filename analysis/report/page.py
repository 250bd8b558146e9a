"""Writes report.html and its figures, and draws the summary that a notebook shows."""

import json
import re
from pathlib import Path

from markupsafe import Markup

from ...transforms.arms import RELATION, aliases
from .. import wording
from ..pages.figures import save
from ..pages.html import render
from .chapters import chapters, cost
from .charts import chart
from .findings import scope
from .folder import figures_folder
from .gaps import gaps
from .pictures import picture
from .plots import plots
from .summary import Summary

_TEMPLATES = Path(__file__).parent / "templates"
_QUOTED_CHARACTERS = 3000


def write_page(summary: Summary, folder: Path) -> None:
    first, drawn = summary.first, [dict(plots(results)) for results in summary.criteria]
    for results, own in zip(summary.criteria, drawn, strict=True):
        place = figures_folder(folder, None if results is first else results.criterion.name)
        for name, plot in own.items():
            save(chart(plot), place, name)
    sections = [section for results in summary.criteria for section in results.sections]
    text = render(
        _TEMPLATES / "report.html.jinja",
        _FILTERS,
        list(dict.fromkeys(section.template.parent for section in sections if section.template)),
        summary=summary,
        settings=first.settings,
        picture=picture(summary.criteria),
        details=[
            (results, chapters(results, results is first), own, gaps(results))
            for results, own in zip(summary.criteria, drawn, strict=True)
        ],
        cost=cost(first),
        scope=scope(first),
        relation=RELATION,
        aliases=aliases(),
    )
    (folder / "report.html").write_text(text, encoding="utf-8")


def notebook(summary: Summary) -> str:
    return render(_TEMPLATES / "notebook.html.jinja", _FILTERS, summary=summary)


def _excerpt(text: object) -> str:
    """The two ends of a long text: a judge's verdict comes last."""
    if text is not None and not isinstance(text, str):
        text = json.dumps(text, ensure_ascii=False, indent=1)
    text = (text or "").strip()
    if len(text) <= _QUOTED_CHARACTERS:
        return text
    half = _QUOTED_CHARACTERS // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[.?!])\s|\n", text.strip(), maxsplit=1)[0]


def _with_code(advice: str) -> Markup:
    """What stands between backticks is a command."""
    pieces = enumerate(re.split(r"`([^`]+)`", advice))
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if place % 2 else _unbroken(piece)
        for place, piece in pieces
    )


def _unbroken(text: str) -> Markup:
    """A line must not end at a hyphen in a model's name."""
    words = re.split(r"(\s+)", text)
    kept = Markup('<span class="name">{}</span>')
    return Markup().join(kept.format(word) if "-" in word else word for word in words)


_FILTERS = {
    "number": wording.number,
    "percent": wording.percent,
    "p_value": wording.p_value,
    "counted": wording.counted,
    "listed": wording.listed,
    "cue_name": wording.cue_name,
    "excerpt": _excerpt,
    "first_sentence": _first_sentence,
    "unbroken": _unbroken,
    "with_code": _with_code,
    "json": json.dumps,
}
