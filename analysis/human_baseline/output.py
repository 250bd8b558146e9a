"""The audit as a terminal summary and as files."""

from dataclasses import asdict, dataclass
from pathlib import Path

import orjson

from ...transforms.spreadsheet import write_csv
from ...transforms.text import printable
from ..output import writing
from .result import AuditFigures
from .wording import extent, findings, interval, meaning


@dataclass(frozen=True, slots=True)
class Audit(AuditFigures):
    """What an audit found. The fields are those of audit.json, and scores are percentages."""

    def write(self, folder: Path | str) -> Path:
        """Write audit.html, audit.json and task_rows.csv into `folder`, and return the page."""
        from .page import page  # matplotlib is slow to import, and `audit` does not need it

        folder = Path(folder)
        fields = asdict(self)
        del fields["task_rows"]
        options = orjson.OPT_INDENT_2 | orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE
        with writing(folder):
            (folder / "audit.json").write_bytes(orjson.dumps(fields, option=options))
            write_csv([self.task_rows], folder / "task_rows.csv")
            (folder / "audit.html").write_text(page(self), encoding="utf-8")
        return folder / "audit.html"


def summary(audit: Audit) -> str:
    table = [
        f"{name:<10} {rule.macro_pct:>7.2f}  {interval(rule.macro_ci):<16} "
        f"{rule.micro_pct:>7.2f}  {interval(rule.micro_ci)}"
        for name, rule in audit.rules.items()
        if rule.macro_ci and rule.micro_ci
    ]
    heading = f"{'Budget':<10} Macro %  {'95% bootstrap':<16} Micro %  95% Wilson"
    blocks = [
        [f"{audit.verdict}: {meaning(audit)}", f"{audit.source}: {extent(audit)}"],
        [heading, *table] if table else [],
        list(findings(audit)),
        [f"Note: {note}" for note in audit.notes],
    ]
    return printable("\n\n".join("\n".join(block) for block in blocks if block))
