"""All that the analysis of one log finds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from .criterion_results import CriterionResults
from .output import writing
from .report.document import document


@dataclass(frozen=True, repr=False, kw_only=True)
class Results(CriterionResults):
    """The figures of a study's first criterion, and in `criteria` those of each by name."""

    criteria: dict[str, CriterionResults]
    log: Path

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return document(self.criteria)

    def write(self, folder: Path | str) -> Path:
        """Write report.html, results.json and figures/ into `folder`, and return the page."""
        from .report.page import write_page

        folder = Path(folder)
        with writing(folder):
            text = orjson.dumps(self.to_dict(), option=orjson.OPT_INDENT_2)
            (folder / "results.json").write_bytes(text + b"\n")
            return write_page(self, folder)
