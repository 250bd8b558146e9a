"""Downloads MT-Bench. A file appears under its name only once it is whole."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import aiohttp
import orjson
from yarl import URL

from ...transforms.errors import InputError
from ...transforms.toml import read_toml
from ..providers.http import proxy_for, tls_context
from ..study.judge_keys import address

_MOST_BYTES = 64 * 2**20
_TIMEOUT = aiohttp.ClientTimeout(600, sock_connect=30, sock_read=60)


class FetchError(Exception):
    """A download failed, and may work later."""


class File(NamedTuple):
    name: str
    url: str
    sha256: str
    exact: bool


def mt_bench_files() -> Iterator[File]:
    listed = read_toml(Path(__file__).with_name("mt_bench.toml"))
    for name, (path, sha256) in listed["fixed"]["files"].items():
        yield File(name, listed["fixed"]["root"] + path, sha256, exact=True)
    for model, sha256 in listed["answers"]["models"].items():
        name = f"model_answer/{model}.jsonl"
        yield File(name, listed["answers"]["root"] + name, sha256, exact=False)


async def fetch_mt_bench(folder: Path, mirror: str | None) -> list[str]:
    """Get the files that `folder` lacks. Gives the names of answer files with other hashes."""
    try:
        root = address(mirror) if mirror else None
    except ValueError as error:
        raise InputError(f"--mirror: {error}.") from None
    differing: list[str] = []
    connector = aiohttp.TCPConnector(ssl=tls_context())
    async with aiohttp.ClientSession(connector=connector, timeout=_TIMEOUT) as session:
        for file in mt_bench_files():
            path, url = folder / file.name, root / file.name if root else URL(file.url)
            kept = path.exists()
            content = path.read_bytes() if kept else await _download(session, url)
            if hashlib.sha256(content).hexdigest() != file.sha256:
                if file.exact and kept:
                    raise InputError(f"{path} is not MT-Bench's own file. Move it away first.")
                if file.exact or not (kept or _is_json_lines(content)):
                    raise FetchError(f"{url} did not give MT-Bench's file: its hash differs.")
                differing.append(file.name)
            if not kept:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_name(f".{path.name}.part")
                try:
                    draft.write_bytes(content)
                    draft.replace(path)
                finally:
                    draft.unlink(missing_ok=True)
    return differing


async def _download(session: aiohttp.ClientSession, url: URL) -> bytes:
    content = bytearray()
    try:
        async with session.get(url, proxy=proxy_for(url)) as reply:
            if reply.status != 200:
                raise FetchError(f"{url} answered with HTTP {reply.status}.")
            async for chunk in reply.content.iter_any():
                content += chunk
                if len(content) > _MOST_BYTES:
                    raise FetchError(f"{url} is over {_MOST_BYTES >> 20} MB, and so not the file.")
    except (aiohttp.ClientError, OSError) as error:
        # Only the error's name, since a proxy's error holds its password.
        raise FetchError(f"{url} could not be downloaded ({type(error).__name__}).") from None
    return bytes(content)


def _is_json_lines(content: bytes) -> bool:
    try:
        return bool([orjson.loads(line) for line in content.splitlines() if line.strip()])
    except orjson.JSONDecodeError:
        return False
