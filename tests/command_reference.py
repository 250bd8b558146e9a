"""Writes docs/commands.md from the commands themselves. A test fails while that page is stale."""

import inspect
from pathlib import Path
from typing import Literal, get_args, get_origin

from typer.main import get_command

from blindpanel.panel.cli import app
from blindpanel.panel.cli.jobs import JOBS

PAGE = Path(__file__).parents[1] / "docs/commands.md"
OPENING = """\
# Commands

<!-- Written by tests/command_reference.py. Change the command, and run that. -->

`blindpanel --help` lists these, and `blindpanel COMMAND --help` explains one. Results go to stdout,
and progress and warnings to stderr.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 2 | Bad input. Nothing was sent |
| 3 | Unfinished, and running it again later may be enough |
| 4 | A person must act, as the message says |
| 5, 6 | From [`compare`](compare.md): the new model is worse; it is undecided |
| 129, 130, 143 | Stopped by SIGHUP, SIGINT or SIGTERM |
| 1 | A bug in blindpanel |
"""


def page():
    parsed = get_command(app).commands
    parts = [OPENING]
    for job, commands in JOBS.items():
        parts.append(f"## {job}\n")
        parts += [section(command, parsed[command.name].params) for command in commands]
    return "\n".join(parts)


def section(command, parameters):
    examples = "".join(f"{line}\n" for line in command.example_lines)
    declared = inspect.signature(command.function, eval_str=False).parameters
    rows = "".join(row(one, declared[one.name]) for one in parameters)
    return (
        f"### {command.name}\n\n{inspect.getdoc(command.function)}\n\n```text\n{examples}```\n\n"
        f"| Give | Meaning | Default |\n|---|---|---|\n{rows}"
    )


def row(parsed, declared):
    kind, default = get_args(declared.annotation)[0], declared.default
    if parsed.param_type_name == "argument":
        typed = parsed.name.upper() + ("..." if get_origin(kind) is list else "")
    else:
        value = "" if kind is bool else parsed.metavar or parsed.name.upper()
        typed = f"{parsed.opts[0]} {value}".strip()
    meaning = parsed.help
    if get_origin(kind) is Literal:
        meaning += f" One of: {', '.join(f'`{choice}`' for choice in get_args(kind))}."
    if default is declared.empty:
        shown = "required"
    elif isinstance(parsed.show_default, str):
        shown = parsed.show_default
    else:
        shown = "" if default is None or default is False else f"`{default}`"
    return f"| `{typed}` | {meaning} | {shown} |\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
