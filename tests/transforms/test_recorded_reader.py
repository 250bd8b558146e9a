import json

import pytest

from blindpanel.transforms import InputError
from blindpanel.transforms.recorded import Recorded, read_recorded

SINGLE = {"question_id": 81, "model": "oak", "judge": ["owl", "single-v1"], "judgment": "[[7]]"}


@pytest.fixture
def read(tmp_path):
    def read(row):
        (tmp_path / "a.jsonl").write_text("\n" + json.dumps(row))
        return list(read_recorded(tmp_path / "a.jsonl"))

    return read


def test_a_single_judgment_needs_no_prompt_turn_or_time(read):
    assert read(SINGLE) == [
        Recorded("owl", "single-v1", "oak", "81", 1, None, None, None, "[[7]]", None)
    ]


def test_a_pairwise_line_gives_one_judgment_for_each_side(read):
    row = {"question_id": 81, "model_1": "oak", "model_2": "elm", "judge": ["owl", "pair-v2"]}
    row |= {"g1_user_prompt": "p", "g1_judgment": "[[A]]", "g2_judgment": None, "turn": 2}
    assert read(row | {"tstamp": 1.5}) == [
        Recorded("owl", "pair-v2", "oak", "81", 2, "A", "elm", "p", "[[A]]", 1.5),
        Recorded("owl", "pair-v2", "oak", "81", 2, "B", "elm", None, "", 1.5),
    ]


@pytest.mark.parametrize("change", [{"judge": "owl"}, {"turn": 0}, {"judgment": []}])
def test_a_broken_judgment_names_its_line_and_field(read, change):
    with pytest.raises(InputError, match=f"line 2: '{next(iter(change))}'"):
        read(SINGLE | change)


def test_every_line_of_the_real_files_is_read(data):
    counts = {
        path: (len(list(read_recorded(path))), path.read_bytes().count(b"\n"))
        for path in (data / "recorded").rglob("*.jsonl")
    }
    assert len(counts) == 7
    for path, (judgments, lines) in counts.items():
        assert judgments == lines * (2 if "pair" in path.name else 1)
