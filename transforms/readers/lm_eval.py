"""The samples that lm-evaluation-harness writes with `--log_samples`."""

import re
from pathlib import Path

from ..errors import InputError
from ..files import opened, read_bytes
from ..jsonl import MAX_LINE_BYTES, lookup, parse_json, read_jsonl, required_text, scalar_text
from ..responses import Exchange
from .reading import Reading, Request

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+)")
# A chat template can name the model, as Qwen's does, and a question is never blinded.
_USER_OPENS = re.compile(
    r"<\|im_start\|>user|user<\|end_header_id\|>|<start_of_turn>user|\[INST\]|<[|｜][Uu]ser[|｜]>"
)
_TURN_ENDS = re.compile(r"<[|｜][\w▁]{1,40}[|｜]>|<end_of_turn>|\[/INST\]|</s>")


def recognises(path: Path) -> bool:
    if path.suffix.lower() != ".jsonl":
        return False
    with opened(path) as file:
        line = file.readline(MAX_LINE_BYTES)
    return b'"doc_id":' in line and b'"resps":' in line


def read(path: Path, request: Request, reading: Reading) -> None:
    reading.files.append(path)
    name = _NAME.fullmatch(path.stem)
    task = name["task"] if name else None
    model = _model(path, name["date"] if name else None, reading)
    filters: dict[str, object] = {}
    for line, row in read_jsonl(path):
        place = f"{path}, line {line}"
        doc_id = required_text(row.get("doc_id"), "doc_id", place)
        if filters.setdefault(doc_id, row.get("filter")) != row.get("filter"):
            continue  # the same answer is written once for each of the task's filters
        arguments = row.get("arguments")
        prompt = lookup(arguments, "gen_args_0", "arg_0") or lookup(arguments, 0, 0)
        answer = lookup(row, "resps", 0, 0)
        if not isinstance(answer, str):
            raise InputError(
                f"{place}: there is no generated text, as in tasks scored by log-likelihood. "
                "Use the samples of a generate_until task."
            )
        reference = scalar_text(row.get("target")) or None
        exchange = Exchange(_asked(required_text(prompt, "arguments", place)), answer, reference)
        reading.add_conversation(place, model, request.question_id(task, doc_id), task, (exchange,))


def _asked(prompt: str) -> str:
    """The last user turn of a prompt that has been through a chat template, or else all of it."""
    *before, turn = _USER_OPENS.split(prompt)
    return _TURN_ENDS.split(turn, maxsplit=1)[0].strip() if before else prompt


def _model(path: Path, date: str | None, reading: Reading) -> str:
    """Samples do not name their model. The run's results do, and so does its folder, ORG__MODEL."""
    results = path.with_name(f"results_{date}.json")
    if results.is_file():
        reading.files.append(results)
        if name := scalar_text(lookup(parse_json(read_bytes(results), results), "model_name")):
            return name
    folder = path.absolute().parent.name
    return folder.replace("__", "/") if re.fullmatch(r"[^_].*__.*[^_]", folder) else path.stem
