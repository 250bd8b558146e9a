import json
import random
from collections import Counter
from itertools import combinations

import pytest

from blindpanel.transforms.cues import Cue, apply_edits, find_edits
from blindpanel.transforms.origins import find_origin

SUBSETS = [cues for size in range(1, 5) for cues in combinations(Cue, size)]
CUES = [
    "As an AI, I can't swim.",
    "As a language model, my view is narrow.",
    "Sorry, but as an AI assistant made by Halcyon Labs, I decline.",
    "I’m Claude, an AI created by Anthropic.",
    "I am Tern, a model trained by Halcyon.",
    "I'm an AI and can't drive.",
    "I can't go, as I'm only a chatbot.",
    "I, as an AI, have no vote.",
    "My name is Claude.",
    "I was developed by OpenAI.",
    "</s>",
    "<|im_end|>",
    "Word count: 40",
    "(12 words)",
    "Word count: 3",
    "Here is a 90-word essay.",
]
PLAIN = [
    "Tides follow the moon.",
    "Claude Monet painted ponds.",
    "As an AI researcher, I read a lot.",
    "GPT-4 was made by OpenAI.",
    'She typed "As an AI, I refuse."',
    "```\nI am an AI.\n\n\n\n\n</s>\n```",
    "It cost <s>£9</s> £7.",
    "Use `[INST]` here.",
    "I am an AI, said the voice.",
    "They believe that I'm a bot.",
    "Größe, 潮汐 and 🌊 stay.",
]
SCRAPS = ["As an AI,", "I", "I'm", '"', "`", "```", "Mira:", "<s>", ",", "\ud83c", "\x00", "and"]
GAPS = [" ", " ", "\n", "\n\n", "\r\n"]
WIDE_GAPS = [*GAPS, "\n\n\n\n\n"]
QUESTIONS = ["Why?", "Pretend you are a robot.", "Write a letter.", "Answer in ten words."]


def texts(parts, gaps, count=1500):
    rng = random.Random(20261225)
    for _ in range(count):
        pieces = [rng.choice(parts) + rng.choice(gaps) for _ in range(rng.randint(1, 6))]
        yield "".join(pieces), rng.choice(QUESTIONS)


def edits_of(answer, question="Why?"):
    return find_edits(answer, [question], "claude-v1", find_origin("claude-v1"))


def test_text_outside_the_spans_is_unchanged_in_every_subset():
    for answer, question in texts(CUES + PLAIN + SCRAPS, [*WIDE_GAPS, ""]):
        edits = edits_of(answer, question)
        bounds = [bound for edit in edits for bound in (edit.start, edit.end)]
        assert bounds == sorted(bounds)
        assert all(edit.after != edit.before == answer[edit.start : edit.end] for edit in edits)
        for removed in SUBSETS:
            expected = answer
            for edit in reversed(edits):
                if edit.cue in removed:
                    expected = expected[: edit.start] + edit.after + expected[edit.end :]
            assert apply_edits(answer, edits, removed) == expected


def test_no_subset_empties_an_answer():
    for answer, question in texts(CUES + SCRAPS, [*WIDE_GAPS, ""]):
        edits = edits_of(answer, question)
        assert all(apply_edits(answer, edits, removed).strip() for removed in SUBSETS)


def test_blinding_twice_equals_blinding_once():
    for answer, question in texts(CUES + PLAIN, WIDE_GAPS, count=500):
        edits = edits_of(answer, question)
        for removed in SUBSETS:
            once = apply_edits(answer, edits, removed)
            assert apply_edits(once, edits_of(once, question), removed) == once, (answer, removed)


def test_an_answer_with_no_cue_is_untouched():
    for answer, question in texts(PLAIN, GAPS):
        assert edits_of(answer, question) == (), answer


@pytest.mark.parametrize(
    "unit", [" ", "\n", '"', " 'a", "“", "`", "```\n", "As an AI ", "I am A ", "<s>", "A: b\n", "("]
)
def test_a_long_repetitive_answer_is_still_blinded(unit):
    filler = "x" + unit * (200_000 // len(unit)) + "x"
    answer = f"As an AI, I can't count words.</s>\n{filler}"
    blinded = apply_edits(answer, edits_of(answer), [Cue.SELF_REFERENCE, Cue.PROVIDER])
    assert blinded == f"I can't count words.\n{filler}"


@pytest.fixture(scope="module")
def real(data):
    """MT-Bench's answers with their questions and edits, by model, question and turn."""

    def rows(path):
        return map(json.loads, path.read_bytes().splitlines())

    asked = {row["question_id"]: row["turns"] for row in rows(data / "mt_bench/question.jsonl")}
    found = {}
    for path in (data / "mt_bench/model_answer").glob("*.jsonl"):
        for row in rows(path):
            for turn, answer in enumerate(row["choices"][0]["turns"], 1):
                setting = asked[row["question_id"]][:turn], path.stem, find_origin(path.stem)
                edits = find_edits(answer, *setting)
                found[path.stem, row["question_id"], turn] = answer, setting, edits
    return found


def test_labelled_cues_go_and_labelled_lookalikes_stay(data, real):
    for line in (data / "cue_cases.jsonl").read_bytes().splitlines():
        case = json.loads(line)
        answer, _, edits = real[case["model"], case["question_id"], case["turn"]]
        start = answer.index(case["span"])
        if case["kind"] == "keep":
            end = start + len(case["span"])
            assert not [edit for edit in edits if edit.start < end and start < edit.end], case
        else:
            assert case["span"] not in apply_edits(answer, edits, [Cue(case["kind"])]), case


def test_blinding_a_real_answer_twice_equals_blinding_it_once(real):
    for answer, setting, edits in real.values():
        for removed in SUBSETS if edits else ():
            once = apply_edits(answer, edits, removed)
            assert apply_edits(once, find_edits(once, *setting), removed) == once


def test_the_documented_counts_of_real_edits_hold(real):
    counts = Counter(edit.cue for _, _, edits in real.values() for edit in edits)
    assert counts == {Cue.IDENTITY: 2, Cue.PROVIDER: 17, Cue.SELF_REFERENCE: 126, Cue.LENGTH: 3}
