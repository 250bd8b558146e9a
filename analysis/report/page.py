"""Writes report.html and its figures."""

import json
from pathlib import Path

from ...transforms.arms import RELATION, aliases
from .. import wording
from ..pages.figures import data_uri, save
from ..pages.html import render
from ..results import Results
from .charts import MOST_ROWS, NAMES, charts
from .findings import SCOPE, findings
from .gaps import gaps

_TEMPLATE = Path(__file__).parent / "templates" / "report.html.jinja"
_QUOTED_CHARACTERS = 3000


def write_page(results: Results, folder: Path) -> Path:
    figures = folder / "figures"
    # An earlier report's figure must not pass for one of this report's.
    for name in NAMES:
        for old in figures.glob(f"{name}.???"):
            old.unlink()
    images: dict[str, str] = {}
    for name, figure in charts(results):
        save(figure, figures, name)
        images[name] = data_uri(figure)
    filters = {
        "number": wording.number,
        "interval": wording.interval,
        "signed": wording.signed,
        "percent": wording.percent,
        "p_value": wording.p_value,
        "p_clause": wording.p_clause,
        "counted": wording.counted,
        "listed": wording.listed,
        "excerpt": _excerpt,
        "json": json.dumps,
    }
    text = render(
        _TEMPLATE,
        filters,
        results=results,
        settings=results.settings,
        findings=list(findings(results)),
        gaps=gaps(results),
        images=images,
        scope=SCOPE,
        most_rows=MOST_ROWS,
        relation=RELATION,
        aliases=aliases(),
    )
    page = folder / "report.html"
    page.write_text(text, encoding="utf-8")
    return page


def _excerpt(text: str | None) -> str:
    """The two ends of a long text: a judge's verdict comes last."""
    text = (text or "").strip()
    if len(text) <= _QUOTED_CHARACTERS:
        return text
    half = _QUOTED_CHARACTERS // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"
