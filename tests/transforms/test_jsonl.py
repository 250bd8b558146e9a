import pytest

from blindpanel.transforms import InputError, jsonl
from blindpanel.transforms.jsonl import read_jsonl


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "rows.jsonl").write_bytes(data)
        return list(read_jsonl(tmp_path / "rows.jsonl"))

    return read


def test_a_byte_order_mark_and_blank_lines_leave_the_line_numbers_true(read):
    assert read(b'\xef\xbb\xbf{"a": 1}\r\n\r\n \n{"a": 2}') == [(1, {"a": 1}), (4, {"a": 2})]


def test_half_a_surrogate_pair_is_replaced_and_a_whole_one_is_kept(read):
    assert read(rb'{"a": ["\ud83d \ud83d\ude00 \\ud83d"], "b": NaN}')[0][1]["a"] == [
        "\ufffd \U0001f600 \\ud83d"
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"a": ', "not valid JSON"),
        (b"[1]", "expected a JSON object"),
        (b'{"a": "caf\xe9"}', "the text is not UTF-8"),
        (b"[" * 200_000 + b"]" * 200_000, "the JSON is nested"),
    ],
    ids=["cut short", "array", "latin-1", "deep"],
)
def test_a_bad_line_is_named_with_its_cause(read, line, cause):
    with pytest.raises(InputError, match=f"rows.jsonl, line 2: {cause}"):
        read(b"{}\n" + line + b"\n")


def test_a_line_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 20)
    with pytest.raises(InputError, match="line 1: the line is over the limit"):
        read(b'{"a": "' + b"x" * 30 + b'"}')


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"gone\.jsonl: No such file"):
        list(read_jsonl(tmp_path / "gone.jsonl"))
