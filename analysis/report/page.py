"""Writes report.html and its figures."""

import json
from pathlib import Path

from ...transforms.arms import RELATION, aliases
from .. import wording
from ..criterion_results import CriterionResults
from ..pages.figures import save
from ..pages.html import render
from .charts import chart
from .findings import SCOPE, findings
from .gaps import gaps
from .plots import NAMES, plots

_TEMPLATE = Path(__file__).parent / "templates" / "report.html.jinja"
_QUOTED_CHARACTERS = 3000


def write_page(results: CriterionResults, folder: Path) -> Path:
    figures = folder / "figures"
    # An earlier report's figure must not pass for one of this report's.
    for name in NAMES:
        for old in figures.glob(f"{name}.???"):
            old.unlink()
    shown = dict(plots(results))
    for name, plot in shown.items():
        save(chart(plot), figures, name)
    filters = {
        "number": wording.number,
        "interval": wording.interval,
        "signed": wording.signed,
        "percent": wording.percent,
        "p_value": wording.p_value,
        "p_clause": wording.p_clause,
        "counted": wording.counted,
        "listed": wording.listed,
        "cue_name": wording.cue_name,
        "excerpt": _excerpt,
        "json": json.dumps,
    }
    text = render(
        _TEMPLATE,
        filters,
        [section.template.parent for section in results.sections if section.template],
        results=results,
        settings=results.settings,
        findings=list(findings(results)),
        gaps=gaps(results),
        plots=shown,
        scope=SCOPE,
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
