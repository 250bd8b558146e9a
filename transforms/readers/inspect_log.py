"""Inspect's logs: `.json`, and `.eval`, which is a zip archive of JSON files."""

import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import check_size, opened, read_bytes
from ..jsonl import as_list, lookup, parse_json, required_text, scalar_text
from ..responses import Exchange, Response
from .reading import Reading, Request

_JSON_LOG = re.compile(rb'[^\[{]*\{[^\[{]*"eval"\s*:\s*\{')


def recognises(path: Path) -> bool:
    if path.suffix.lower() == ".json":
        with opened(path) as file:
            return _JSON_LOG.match(file.read(4096)) is not None
    return path.suffix.lower() == ".eval"


def read(path: Path, request: Request, reading: Reading) -> None:
    reading.files.append(path)
    documents = _archive(path) if path.suffix.lower() == ".eval" else _single_file(path)
    header = next(documents)
    model = required_text(lookup(header, "eval", "model"), "eval.model", str(path))
    task = scalar_text(lookup(header, "eval", "task"))
    later_epochs = 0
    for sample in documents:
        if lookup(sample, "epoch") not in (None, 1):
            later_epochs += 1
            continue
        sample_id = required_text(lookup(sample, "id"), "samples[].id", str(path))
        question_id = request.question_id(task, sample_id)
        if exchanges := _exchanges(sample):
            response = Response(model, question_id, len(exchanges), task, exchanges)
            reading.add(f"{path}, sample {sample_id}", response)
        else:
            reading.expect(model, question_id, 1)
    if later_epochs:
        reading.notes.append(f"{path.name}: {later_epochs} samples of later epochs are left out.")


def _single_file(path: Path) -> Iterator[Any]:
    """The header, then each sample."""
    log = parse_json(read_bytes(path), path)
    yield log
    yield from as_list(lookup(log, "samples"))


def _archive(path: Path) -> Iterator[Any]:
    """The header, then each sample."""
    # Newer logs use Zstandard, which zipfile learnt in Python 3.14.
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with opened(path) as file, zipfile.ZipFile(file) as archive:
            # A retried sample is appended under the same name, and the last one counts.
            members = {member.filename: member for member in archive.infolist()}
            header = "header.json" if "header.json" in members else "_journal/start.json"
            samples = sorted(n for n in members if n.startswith("samples/") and n.endswith(".json"))
            for name in (header, *samples):
                check_size(members[name].file_size, f"{path}, {name}")
                yield parse_json(archive.read(members[name]), f"{path}, {name}")
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, KeyError, RuntimeError) as error:
        raise InputError(
            f"{path}: not a complete Inspect log ({error}). Copy it again, or convert it with "
            "`inspect log convert --to json`."
        ) from None


def _exchanges(sample: Any) -> tuple[Exchange, ...]:
    """The conversation without system and tool messages. Empty if the model gave no output."""
    output = lookup(sample, "output", "choices", 0, "message")
    if output is None:
        return ()
    exchanges: list[Exchange] = []
    asking: list[str] = []
    for message in (*as_list(lookup(sample, "messages")), output):
        role = lookup(message, "role")
        text = _text(lookup(message, "content"), sample)
        if role == "user":
            asking.append(text)
        elif role == "assistant" and asking:
            exchanges.append(Exchange("\n\n".join(asking), text))
            asking.clear()
        elif role == "assistant" and exchanges:
            exchanges[-1] = replace(exchanges[-1], answer=text)
    target = lookup(sample, "target")
    reference = _join(as_list(target) or [target]) or None
    return (*exchanges[:-1], replace(exchanges[-1], reference=reference)) if exchanges else ()


def _text(content: Any, sample: Any) -> str:
    """A message's visible text: no reasoning, and no images."""
    parts = [lookup(part, "text") for part in as_list(content) if lookup(part, "type") == "text"]
    return _join(_resolved(part, sample) for part in parts or [content])


def _resolved(text: Any, sample: Any) -> Any:
    if isinstance(text, str) and text.startswith("attachment://"):
        return lookup(sample, "attachments", text.removeprefix("attachment://")) or text
    return text


def _join(values: Iterable[Any]) -> str:
    return "\n".join(text for text in map(scalar_text, values) if text is not None)
