"""All that the analysis of one log finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from .criterion_results import CriterionResults
from .report.document import document
from .report.folder import replacing, set_aside
from .report.markdown import markdown
from .report.summary import Summary


@dataclass(frozen=True, repr=False, kw_only=True)
class Results(CriterionResults):
    """The figures of a study's first criterion, and in `criteria` those of each by name.

    `leaderboard` and `beats` are polars frames. A notebook shows the report's summary.
    """

    log: Path
    criteria: dict[str, "Results"] = field(default_factory=dict[str, "Results"])

    def __repr__(self) -> str:
        return f"<Results of {self.settings.name!r}: {self.summary.opening.headline}>"

    def _repr_html_(self) -> str:
        from .report.page import notebook

        return notebook(self.summary)

    @property
    def summary(self) -> Summary:
        return Summary(list(self.criteria.values()) or [self], self.log)

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return document(self.summary.criteria)

    def write(self, folder: Path | str) -> Path:
        """Write report.html, report.md, results.json and figures/, and return the page.

        Args:
            folder: Where to write. If it is called `report` and holds another study's report, that
                is first moved to `report-NAME` beside it.
        """
        from .report.page import write_page

        folder, summary = Path(folder), self.summary
        set_aside(folder, self.settings.name, self.log)
        with replacing(folder) as draft:
            text = orjson.dumps(self.to_dict(), option=orjson.OPT_INDENT_2)
            (draft / "results.json").write_bytes(text + b"\n")
            (draft / "report.md").write_text(markdown(summary), encoding="utf-8")
            write_page(summary, draft)
        return folder / "report.html"
