"""Every command under the job that it serves, with examples, as `--help` lists them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from typer.core import TyperGroup

from . import (
    audit,
    compare,
    demo,
    design,
    export,
    importing,
    log,
    power,
    report,
    running,
    starting,
    viewer,
)


class Command(NamedTuple):
    function: Callable[..., None]
    examples: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.function.__name__.rstrip("_")

    @property
    def example_lines(self) -> list[str]:
        return [f"blindpanel {self.name} {arguments}".rstrip() for arguments in self.examples]

    @property
    def epilog(self) -> str:
        lines = "".join(f"\n  {line}" for line in self.example_lines)
        return f"\b\nFor example:{lines}"  # \b keeps the lines from being joined.


def _command(function: Callable[..., None], *examples: str) -> Command:
    return Command(function, examples)


JOBS = {
    "Start": [
        _command(demo.demo, ""),
        _command(
            starting.init,
            "answers.csv --kind blinded --judge simulated/fair",
            "rag.csv --criterion faithfulness --judge openai/gpt-6.2-sol",
        ),
        _command(starting.fetch, "mt-bench mt_bench"),
    ],
    "Score and compare models": [
        _command(design.plan, "study.toml"),
        _command(running.run, "study.toml --limit 20", "study.toml"),
        _command(report.report, "study.toml"),
        _command(compare.compare, "study.toml old new --margin 0.3"),
        _command(viewer.view, "study.toml"),
    ],
    "Find out whether the judges can be trusted": [
        _command(viewer.label, "study.toml --rater ana", "study.toml --rater ben --sheet ben.csv"),
        _command(
            importing.import_,
            "study.toml labels.csv --human",
            "verdicts.duckdb verdicts.csv --scale 1..5",
        ),
        _command(audit.audit, "attempts.csv --budget 2"),
    ],
    "Run the blinding protocol": [
        _command(design.show, "study.toml gpt-4 81"),
        _command(power.power, "study.pilot.duckdb --shift 0.1"),
        _command(design.freeze, "study.toml", 'study.toml --amend "A judge was withdrawn"'),
        _command(design.verify, "study.toml"),
    ],
    "Work with the log": [
        _command(log.status, "study.toml"),
        _command(log.sql, 'study.toml "SELECT * FROM scores LIMIT 5"'),
        _command(export.export, "study.toml --format parquet"),
        _command(running.merge, "study.toml"),
    ],
}
COMMANDS = [command for commands in JOBS.values() for command in commands]


class ByJob(TyperGroup):
    """Typer groups commands only in its rich help, which is slow to start and is not plain text."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(len(command.name) for command in COMMANDS)
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(one.name.ljust(width), _summary(one)) for one in commands])


def _summary(command: Command) -> str:
    return (command.function.__doc__ or "").partition("\n")[0]
