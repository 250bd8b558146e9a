"""What the benchmarks and drills share: MT-Bench studies, and a measured child process."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from blindpanel.store import query
from blindpanel.transforms.recorded import read_recorded

BLINDPANEL = str(Path(sys.executable).with_name("blindpanel"))
PROTOCOLS = [("openai", "/v1"), ("anthropic", ""), ("gemini", "")]


def data() -> Path:
    if not (folder := os.environ.get("BLINDPANEL_TEST_DATA")):
        sys.exit("Set BLINDPANEL_TEST_DATA to a folder that holds mt_bench/.")
    return Path(folder).resolve()


def models() -> list[str]:
    return sorted(path.stem for path in (data() / "mt_bench" / "model_answer").glob("*.jsonl"))


def real_replies() -> list[str]:
    """Real judges' explanations, so that replies have a real length and compress like real ones."""
    files = sorted((data() / "recorded" / "panel").glob("*.jsonl"))
    return [row.reply for file in files for row in read_recorded(file)]


def write_answers(folder: Path, count: int, characters: int) -> Path:
    """One model's answers of that length, each made of sentences drawn from real ones."""
    if (path := folder / f"{count}-answers.jsonl").exists():
        return path
    files = sorted((data() / "mt_bench" / "model_answer").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    sentences = [
        s
        for row in rows
        for s in row["choices"][0]["turns"][0].split(". ")
        if len(s) < 400 and s.isascii()
    ]
    draw = random.Random(0).choices
    with path.open("w") as file:
        for number in range(count):
            answer = ". ".join(draw(sentences, k=characters // 50))[:characters]
            row = {
                "model": "gpt-4",
                "id": number,
                "prompt": f"Question {number}?",
                "response": answer,
            }
            file.write(json.dumps(row) + "\n")
    return path


def judges(url: str, count: int, protocols: int = 3, **keys: object) -> list[dict]:
    return [
        {"model": f"{provider}/j{n}", "name": f"j{n}", "family": f"j{n}", "base_url": url + root}
        | keys
        for n in range(count)
        for provider, root in [PROTOCOLS[n % protocols]]
    ]


def write_study(folder: Path, panel: list[dict], roster: int | None = None, **tables) -> Path:
    def toml(value: object) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(v)}" for key, v in value.items()) + "}"
        return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)

    chosen = {"path": str(data() / "mt_bench"), "models": models()[:roster]}
    tables["benchmark"] = chosen | tables.get("benchmark", {})
    tables |= {"analysis": {"min_families": min(3, len(panel))}, "judges": panel}
    study = Path(tempfile.mkdtemp(dir=folder)) / "study.toml"
    study.write_text("".join(f"{key} = {toml(value)}\n" for key, value in tables.items()))
    return study


def ask(study: Path, sql: str) -> tuple:
    return query(study.with_suffix(".duckdb"), sql).row(0)


@dataclass(frozen=True)
class Measured:
    status: int
    cpu: float
    seconds: float
    peak_mb: float
    output: str


def measure(
    command: Sequence[object],
    environment: Mapping[str, str] | None = None,
    watch: Callable[[psutil.Process, float], None] | None = None,
    expect: Sequence[int] = (0,),
) -> Measured:
    """Run a process to its end. `watch` gets it, and its age, fifty times a second."""
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=output,
            env=os.environ | (environment or {}),
        )
        process = psutil.Process(child.pid)
        try:
            while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
                with suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)
                    if watch:
                        watch(process, time.perf_counter() - began)
                time.sleep(0.02)
            child.returncode = os.waitstatus_to_exitcode(ended[1])
        finally:
            child.kill()
        output.seek(0)
        cpu, seconds = ended[2].ru_utime + ended[2].ru_stime, time.perf_counter() - began
        result = Measured(child.returncode, cpu, seconds, peak / 1e6, output.read())
    if result.status not in expect:
        sys.exit(f"{command} ended with {result.status}:\n{result.output[-3000:]}")
    return result


def run_named(parts: Sequence[Callable[[Path], None]]) -> None:
    """Run the parts that the command line names, or all of them."""
    named = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - named.keys():
        sys.exit(f"There is no {', '.join(unknown)}. Choose from: {', '.join(named)}.")
    for name in sys.argv[1:] or named:
        with tempfile.TemporaryDirectory() as folder:
            named[name](Path(folder))
        sys.stdout.flush()
