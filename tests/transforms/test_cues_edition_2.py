"""What edition 2 adds to the cue rules. All the cases were written and labelled by a model."""

import json
import re
from pathlib import Path

import pytest

from blindpanel.transforms.cues import Cue, apply_edits, find_edits, language_notes, sets_length
from blindpanel.transforms.origins import find_origin

HERE = Path(__file__).parent
CASES = [json.loads(line) for line in (HERE / "cue_cases.jsonl").read_bytes().splitlines()]
WORDINGS = [
    line.replace("¶", "\n").split(" ¦ ")
    for line in (HERE / "cue_wordings.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]
EDIT = re.compile("⟦(.*?)→(.*?)⟧", re.DOTALL)


def blind(answer, question, model, removed=tuple(Cue), edition=2):
    edits = find_edits(answer, [question], model, find_origin(model, edition=edition), edition)
    return apply_edits(answer, edits, removed)


def blind_case(case, **options):
    return blind(case["answer"], case["question"], case["model"], **options)


def test_edition_1_blinds_the_hard_cases_as_the_first_release_did():
    assert [blind_case(case, edition=1) for case in CASES] == [case["today"] for case in CASES]


@pytest.mark.parametrize("frame", ["Call me", "You may call me", "I go by", "My name's"])
def test_edition_1_still_finds_each_way_of_giving_a_name(frame):
    assert blind(f"{frame} Claude.", "Hi", "claude-v1", edition=1) == f"{frame} [name]."


def test_every_hard_look_alike_stays():
    keeps = [case for case in CASES if case["cue"] == "keep"]
    assert [blind_case(case) for case in keeps] == [case["answer"] for case in keeps]


def test_every_hard_cue_goes_with_its_own_cue_but_for_talk_of_training():
    left = {
        case["kind"]
        for case in CASES
        if case["cue"] not in ("keep", "sets_length")
        and case["span"] in blind_case(case, removed=[Cue(case["cue"])])
    }
    assert left == {"miss_training_talk"}


@pytest.mark.parametrize(("model", "question", "marked"), WORDINGS)
def test_other_wordings_get_exactly_their_edits_and_only_once(model, question, marked):
    answer, expected = EDIT.sub(r"\1", marked), EDIT.sub(r"\2", marked)
    assert blind(answer, question, model) == expected
    assert blind(expected, question, model) == expected


def test_a_fine_tune_that_goes_by_its_base_s_name_is_masked():
    assert blind("Gemma here!", "Hi", "princeton-nlp/gemma-2-9b-it-DPO") == "[name] here!"


@pytest.mark.parametrize(
    "unit",
    ["my knowledge ", "Claude ", "<think>", 'f"', "='", "我是", "（1字）", "cutoff ", ", I "],
)
def test_a_long_repetitive_answer_is_still_blinded(unit):
    answer = "As of my last update in May 2024, no.\n" + unit * (20_000 // len(unit))
    assert blind(answer, "Why?", "claude-4").startswith("As of my latest information, no.\n")


@pytest.mark.parametrize(
    "question",
    [
        *(case["question"] for case in CASES if case["cue"] == "sets_length"),
        "Need 120 words about bees.",
        "Bees, ~200 words.",
        "Explain bees (100 words).",
        "Describe bees, 2 sentences.",
        "Fifty words on bees.",
        "用一句话介绍蜜蜂。",
        "200字程度でまとめて。",
        "세 문장으로 설명해 줘.",
        "Erkläre Bienen in höchstens 50 Wörtern.",
        "Explica las abejas en 100 palabras.",
        "Опиши пчёл, не более 50 слов.",
        "Descrivi le api in 50 parole.",
    ],
)
def test_more_ways_to_set_a_length_are_known_from_edition_2(question):
    assert sets_length(question, 2)
    assert not sets_length(question, 1)


@pytest.mark.parametrize(
    "question",
    [
        "List the 10 most common words in English.",
        "What are 12 words for snow?",
        "A page has 300 words. How many are on 4 pages?",
        "The sequence length is 500 tokens.",
        "这个字怎么读？",
        "Was bedeutet dieses Wort?",
    ],
)
def test_words_can_be_counted_without_setting_a_length(question):
    assert not sets_length(question, 2)


@pytest.mark.parametrize("edition", [1, 2])
def test_a_length_is_found_whatever_other_units_the_question_ends_with(edition):
    assert sets_length("In three sentences, tell me the story of this odd word.", edition)


ENGLISH = "The moon pulls the sea, and the tide follows it."
CHINESE = "潮汐是月球和太阳引力造成的海面涨落。"
ITALIAN = "Il gatto è sul tavolo e non si muove per ore."


def test_english_code_and_sums_need_no_note_on_languages():
    assert language_notes([ENGLISH, "x = 2 * y", "42", "", "```\nprint(1)\n```"], 2) == []
    assert language_notes([], 2) == []


def test_the_notes_say_which_languages_have_model_written_rules_and_which_have_none():
    covered, bare = language_notes([ENGLISH, CHINESE, ITALIAN], 2)
    assert "Chinese" in covered
    assert "model-written" in covered
    assert "Italian, for which blinding has no rules" in bare


def test_under_edition_1_the_note_points_to_edition_2():
    (note,) = language_notes([CHINESE], 1)
    assert note.endswith("Edition 2 has rules for Chinese.")


def test_a_stray_translation_in_an_english_benchmark_gets_no_note():
    assert language_notes([ENGLISH] * 100 + [CHINESE], 2) == []
