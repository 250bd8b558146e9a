"""Rewords advice about a study file as advice about the arguments of `Study.build`.

Messages are written once, for the file. A built study has no file, so each key that a message
spells as TOML is spelt again as Python, and each command as its function. Only a study's own keys
are touched.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from functools import cache

from ...transforms.readers.forms import ALIASES
from .schema import Settings
from .table import Table

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_FLAT = rf'(?:{_STRING}|[^"{{}}\n])*'
_VALUE = rf"{_STRING}|\{{{_FLAT}\}}|\[[^\]\n]*\]|true\b|false\b|-?\d[\d_]*(?:\.\d+)?"
_TABLES = "benchmark|design|analysis|run|origins"
_BOOLEANS = {"true": "True", "false": "False"}
_LISTS = "judges|criteria"
_COMMANDS = {
    "`blindpanel run`": "`run(study)`",
    "`blindpanel plan`": "`plan(study)`",
    "`blindpanel merge`": "`merge(study)`",
    "`blindpanel import`": "`import_verdicts`",
    "`blindpanel import --human`": "`import_verdicts(study, rows, human=True)`",
    "`blindpanel freeze STUDY --amend WHY`": '`freeze(study, amend="WHY")`',
    "the study file and run `blindpanel freeze --amend WHY`": 'it and `freeze(study, amend="WHY")`',
    "after --amend": "as amend=",
    "without --amend": "without amend=",
    "YYYY-MM-DD": '"YYYY-MM-DD"',
}


def in_python(message: str) -> str:
    for command, call in _COMMANDS.items():
        message = message.replace(command, call)
    return _pattern().sub(_reworded, message)


@cache
def _pattern() -> re.Pattern[str]:
    keys = "|".join(sorted({*_keys(Table), *ALIASES, "context"}))
    return re.compile(
        rf"(?:under )?(?P<block>\[(?:{_TABLES})\]:?(?:\n.+ = .+)+)"
        rf"|\b(?P<key>{keys})(?: = (?P<value>{_VALUE}))? under \[(?P<table>(?:{_TABLES})[.\w]*)\]"
        rf"|(?P<dotted>\b(?:{_TABLES})\.\w+ = (?:{_VALUE}))"
        rf"|(?P<under>[Uu]nder )?(?:an? )?(?:\[\[(?P<list>{_LISTS})\]\](?: table)?"
        rf"|\[(?P<name>{_TABLES})\])"
        rf"|\b(?P<bare>{keys}) = (?P<bare_value>{_VALUE})"
        r"|(?P<top>at the top of the file, above every table)"
    )


def _keys(table: type[Table]) -> Iterator[str]:
    yield from table.model_fields
    for kind in table.__subclasses__():
        yield from _keys(kind)


def _reworded(match: re.Match[str]) -> str:
    if match["top"]:
        return "among the arguments of Study.build"
    if name := match["list"] or match["name"]:
        argument = f"{name}=[{{...}}]" if match["list"] else f"{name}={{...}}"
        return {"under ": "in ", "Under ": "In ", None: ""}[match["under"]] + argument
    if match["key"] and not match["value"]:
        return f'"{match["key"]}" in {match["table"].partition(".")[0]}={{...}}'
    keyed = match["key"] and f"[{match['table']}]\n{match['key']} = {match['value']}"
    block = match["block"] and match["block"].replace("]:\n", "]\n", 1)
    try:
        [(key, value)] = tomllib.loads(keyed or block or match[0]).items()
    except ValueError:  # The value is only a sketch, such as { ... }.
        return f'"{match["bare"]}": {match["bare_value"]}' if match["bare"] else match[0]
    argument = not match["bare"] or (key in Settings.model_fields and key != "name")
    return f"{key}={_spelt(value)}" if argument else f'"{key}": {_spelt(value)}'


def _spelt(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return re.sub(rf"{_STRING}|\btrue\b|\bfalse\b", lambda m: _BOOLEANS.get(m[0], m[0]), text)
