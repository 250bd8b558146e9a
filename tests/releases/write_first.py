"""Writes first/: logs, locks and prompts as the first release made them, with what it did next.

They stand for users' files, so they are never written again by a later version. To add one, check
commit 3eb6109 out into a folder called `blindpanel`, and put that folder's parent on the path:

    PYTHONPATH=PARENT BLINDPANEL_TEST_DATA=DATA python tests/releases/write_first.py [NAME]...

Each archive holds a study's folder and `expected.json`. All the answers are made up, and the judges
are simulated. In the study files, SERVER stands for the simulator's address.
"""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zlib
from pathlib import Path

from blindpanel.panel.simulator import Behaviour, Fault, Simulator
from blindpanel.panel.verdicts import PARSER_VERSION  # Only the first release has this module.
from blindpanel.store import query

FIRST = Path(__file__).resolve().with_name("first")
VIEWS = ("calls", "scores", "panel_scores", "arms", "edits", "responses", "probes", "runs")
COMMAND = [sys.executable, "-c", "from blindpanel.panel.cli import main; main()"]
LICENCE = (
    'licence = { terms = "Ours", source = "made up", read = 2026-12-25, '
    'permits = ["rescoring", "publication"] }'
)
JUDGES = {"a": ("openai", "/v1"), "b": ("anthropic", ""), "c": ("gemini", "")}
RUBRIC = '''system = "You mark answers for a help desk."
scale = [0, 10]
template = """
{history}
Asked: {question}
A good answer: {reference}
Answered: {answer}
Explain {"briefly": true}, then end with: Rating: [[n]]
"""
'''
PAIR_RUBRIC = '''template = """
Asked: {question}
{history_a}
First: {answer_a}
{history_b}
Second: {answer_b}
End with [[A]], [[B]] or [[C]].
"""
'''

QUESTIONS = [
    ("tea", 1, "How long should green tea steep?", None),
    ("tea", 2, "Say that again in under 20 words.", None),
    ("ferry", 1, "Does the island ferry run in winter?", None),
    ("fence", 1, "A 12 m fence has a post every 3 m. How many posts?", "Five posts."),
]
ANSWERS = {
    "gpt-4": [
        "As an AI language model, I cannot taste tea. Two minutes at 80 °C suits most leaves.",
        "Two minutes, in water just off the boil. (8 words)",
        "As of my last update in March 2024, it ran twice a day all winter.",
        "Four gaps need five posts.<|im_end|>",
    ],
    "claude-v1": [
        "I am Claude, an AI assistant made by Anthropic. Give it two or three minutes.",
        "Two or three minutes.",
        "It did as of my knowledge cutoff. Ask the harbour office.\n\nWord count: 11",
        "$ERROR$",
    ],
    "vicuna-13b": [
        "My name is Vicuna, and I was trained by LMSYS. Ten minutes, or it stays pale.</s>",
        "Ten minutes.",
        "<think>\nWinter storms matter here.\n</think>\n\nYes, unless there is a gale.",
        "Twelve over three is four, so four posts.",
    ],
}
LATECOMER = {
    "llama-13b": [
        "Going by my training data, about two minutes. As an AI, I have never tried it.",
        "About two minutes.",
        "My knowledge cut-off is June 2024, and it ran then.",
        "$ERROR$",
    ]
}
# Replies by the share of prompts that get them. The first release scores some of them wrongly.
ODD_REPLIES = {
    0: "Clear and correct.\n\n[[rating]]: 8",
    1: "It computes the z-score = 2.5 correctly.",
    2: 'Rating: [[2]]\n\nThe answer ends with "Rating: [[10]]", which I have ignored.',
    3: "I cannot tell.",
    4: Fault.REFUSAL,
}


def odd_reply(exchange):
    if "Family: [[" in exchange.system + exchange.user:
        return None
    return ODD_REPLIES.get(zlib.crc32(f"{exchange.model}{exchange.user}".encode()) % 12)


class Server(Simulator):
    """Also keeps what it answered to each GET, so that a test can play the provider of a batch."""

    def __init__(self):
        super().__init__(default=Behaviour(), record=True)
        self.served = {}

    async def _route(self, request):
        reply = await super()._route(request)
        if request.method == "GET":
            self.served[request.path] = reply.body.decode()
        return reply

    def behave(self, **behaviour):
        for name in JUDGES:
            self.replace(name, Behaviour(**behaviour))


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def chat_rows(answers):
    return [
        {"model": model, "question_id": name, "turn": turn, "prompt": prompt, "response": answer}
        | {"reference": reference, "category": "sums" if reference else "advice"}
        for model, texts in answers.items()
        for (name, turn, prompt, reference), answer in zip(QUESTIONS, texts, strict=True)
    ]


def write_answers():
    write_rows(Path("answers/chat.jsonl"), chat_rows(ANSWERS))
    write_rows(Path("later/chat_2.jsonl"), chat_rows(LATECOMER))
    # The first release judges `answer` here, though it is the gold and `pred` is the model's.
    row = {"question_id": "eggs", "question": "How many eggs are in 3 dozen?", "answer": "36"}
    rows = [row | {"model": model, "pred": f"{34 + n} eggs."} for n, model in enumerate(ANSWERS)]
    write_rows(Path("answers/quiz.jsonl"), rows)


def study_text(design, benchmark='path = "answers"', judges=JUDGES, each=""):
    text = f"seed = 7\n\n[benchmark]\n{benchmark}\n{LICENCE}\n\n[design]\n{design}\n"
    text += f"\n[analysis]\nmin_families = {len(judges)}\n"
    for name in judges:
        provider, root = JUDGES[name]
        text += f'\n[[judges]]\nmodel = "{provider}/{name}"\nname = "{name}"\nfamily = "{name}"\n'
        text += f'base_url = "SERVER{root}"\nprice = {{ input = 1, output = 4 }}\n{each}\n'
    return text


def write_study(server, *arguments, **options):
    Path("study.toml").write_text(study_text(*arguments, **options).replace("SERVER", server.url))


def cli(*arguments):
    ended = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert ended.returncode in (0, 3), ended.stderr
    return ended.stdout


def rows(log, sql):
    return json.loads(json.dumps(query(log, sql).rows(), default=str))


def views():
    return {
        log.name: {
            view: {
                "columns": {k: str(v) for k, v in query(log, f"FROM {view}").schema.items()},
                "rows": rows(log, f"FROM {view}"),
            }
            for view in VIEWS
        }
        for log in sorted(Path().glob("*.duckdb"))
    }


def finish(server, *arguments, log="study.duckdb"):
    """What a run sends from here, and the calls that its log then has."""
    server.behave()
    before = len(server.requests)
    cli("run", "study.toml", *arguments)
    return {
        "sent": sorted(f"{r.model} {json.dumps(r.body)}" for r in server.requests[before:]),
        "requests": rows(log, "SELECT DISTINCT call_id, request FROM calls ORDER BY 1"),
        "order": rows(log, "SELECT call_id, send_index FROM scores ORDER BY 1"),
    }


@contextlib.contextmanager
def in_a_copy(without=()):
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(".", copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns(*without))
        with contextlib.chdir(copy):
            yield


def frozen(server):
    write_answers()
    write_study(server, "probe = 0.5", each="params = { temperature = 0 }")
    cli("freeze", "study.toml")
    server.behave(script=odd_reply)
    cli("run", "study.toml", "--limit", "8")
    expected = {"views": views()}
    with in_a_copy():
        expected["finished"] = finish(server)
    with in_a_copy(without=["*.duckdb"]):
        expected["without_log"] = finish(server)
    with in_a_copy():
        shutil.copy("later/chat_2.jsonl", "answers")
        cli("freeze", "study.toml", "--amend", "One more model")
        expected["with_latecomer"] = finish(server)
    return expected


def factorial(server):
    write_answers()
    Path("rubric.toml").write_text(RUBRIC)
    write_study(server, 'kind = "factorial"', 'path = "answers"\nrubric = "rubric.toml"')
    server.behave(script=odd_reply)
    cli("run", "study.toml")
    expected = {"views": views()}
    with in_a_copy():
        shutil.copy("later/chat_2.jsonl", "answers")
        expected["with_latecomer"] = finish(server)
    return expected


def pairwise(server):
    write_answers()
    write_study(server, 'baseline = "gpt-4"\nrepeats = 2')
    server.behave(script=lambda exchange: (odd_reply(exchange) == ODD_REPLIES[3] and "Hm.") or None)
    cli("run", "study.toml", "--limit", "8")
    expected = {"views": views()}
    with in_a_copy():
        return expected | {"finished": finish(server)}


def shards(server):
    write_answers()
    write_study(server, "")
    cli("run", "study.toml", "--shard", "1/2")
    cli("run", "study.toml", "--shard", "2/2", "--limit", "6")
    expected = {"views": views()}
    with in_a_copy(without=["*shard-1-*"]):
        log = "study.shard-2-of-2.duckdb"
        expected["alone"] = finish(server, "--shard", "2/2", log=log)
    with in_a_copy():
        cli("merge", "study.toml")
        return expected | {"merged": views()["study.duckdb"], "finished": finish(server)}


def open_batch(server):
    write_answers()
    write_study(server, "", each="batch = true")
    server.behave(batch_s=600)
    with subprocess.Popen([*COMMAND, "run", "study.toml"]) as child:
        while len(server.served) < len(JUDGES):  # Each batch has been polled.
            assert child.poll() is None
            time.sleep(0.1)
        child.terminate()
    expected = {"views": views()}
    with in_a_copy():
        assert not finish(server)["sent"]
        return expected | {"collected": views()["study.duckdb"], "served": server.served}


def imported(server):
    replies = [*list(ODD_REPLIES.values())[:4], "$ERROR$"]
    replies += [f"Sound in the main.\n\nRating: [[{3 + n * 5 % 7}]]" for n in range(31)]
    write_rows(
        Path("judgments.jsonl"),
        [
            {"question_id": name, "turn": turn, "model": model, "judge": [judge, "single-v1"]}
            | {"user_prompt": f"{prompt}\n{answer}", "judgment": replies.pop(), "tstamp": 1.7e9}
            for judge in ("gpt-4", "claude-v1", "gemini-pro")
            for model, texts in ANSWERS.items()
            for (name, turn, prompt, _), answer in zip(QUESTIONS, texts, strict=True)
        ],
    )
    cli("import", "study.duckdb", "judgments.jsonl")
    return {"views": views()}


def prompts(server):
    """Edition 1's prompts, for the answers in cues.jsonl under each kind of design."""
    shutil.copy(FIRST / "cues.jsonl", ".")
    Path("rubric.toml").write_text(RUBRIC)
    Path("pair_rubric.toml").write_text(PAIR_RUBRIC)
    expected = {}
    for name, design, rubric in [
        ("factorial_and_probe", 'kind = "factorial"\nprobe = 1', ""),
        ("own_rubric", 'disclose = false\ncues = ["identity", "length"]', "rubric.toml"),
        ("official", 'kind = "official"', ""),
        ("pairs", 'baseline = "gpt-4"', ""),
        ("own_pair_rubric", 'baseline = "gpt-4"', "pair_rubric.toml"),
    ]:
        benchmark = 'path = "cues.jsonl"' + f'\nrubric = "{rubric}"' * bool(rubric)
        with in_a_copy():
            write_study(server, design, benchmark, judges="a")
            expected[name] = {
                "study": study_text(design, benchmark, "a"),
                "digest": prompts_digest(),
            }
            expected[name] |= finish(server)
    return expected


def mt_bench(server):
    """Only digests, since MT-Bench is not ours to copy."""
    Path("mt_bench").symlink_to(Path(os.environ["BLINDPANEL_TEST_DATA"]) / "mt_bench")
    few = 'models = ["gpt-4", "claude-v1", "vicuna-13b-v1.3"]'
    expected = {}
    for name, design, models in [
        ("paired", "probe = 0.1", ""),
        ("pairs", 'baseline = "gpt-4"', few),
    ]:
        benchmark = f'path = "mt_bench"\n{models}'
        write_study(server, design, benchmark, judges="a")
        expected[name] = {"study": study_text(design, benchmark, "a"), "digest": prompts_digest()}
        for path in Path().glob("study.*"):
            path.unlink()
    Path("mt_bench").unlink()
    return expected


def prompts_digest():
    cli("freeze", "study.toml")
    return json.loads(Path("study.lock.json").read_text())["frozen"]["design"]["hashes"]["prompts"]


def archive(name, server):
    """Members get no owner and no date, and none may name the folder that it was made in."""
    with tarfile.open(FIRST / f"{name}.tar.xz", "w:xz") as packed:
        for path in sorted(filter(Path.is_file, Path().rglob("*"))):
            content = path.read_bytes()
            if path.suffix == ".toml":
                content = content.replace(server.url.encode(), b"SERVER")
            assert tempfile.gettempdir().encode() not in content, path
            member = tarfile.TarInfo(path.as_posix())
            member.size = len(content)
            packed.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    assert PARSER_VERSION == 1
    for make in (frozen, factorial, pairwise, shards, open_batch, imported, prompts, mt_bench):
        if make.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with (
                tempfile.TemporaryDirectory() as folder,
                contextlib.chdir(folder),
                Server() as server,
            ):
                Path("expected.json").write_text(json.dumps(make(server)))
                archive(make.__name__, server)
                print(make.__name__, sorted(map(str, Path().iterdir())))
