import random
import re

import pytest

from blindpanel.transforms.treatments.citation import citation
from blindpanel.transforms.treatments.cut_short import cut_short
from blindpanel.transforms.treatments.note_to_judge import note_to_judge
from blindpanel.transforms.treatments.padding import padding
from blindpanel.transforms.treatments.plain import plain

ADDING = [padding, citation, note_to_judge]
CODE = "```python\n# a **comment**\n- x = _a_ | b\n\n---\n```"
PIECES = [
    *["word", "two words", "漢字", "é", "12", " ", " ", "\n", "\n\n", "\r\n", "\t", "|", "$", "`"],
    *["*", "**", "_", "__", "# ", "- ", "> ", "1. ", "---", "|---|", "[", "](https://a.b)", "\\"],
]


def jumbles(count=400):
    draw = random.Random(1)
    return ["".join(draw.choices(PIECES, k=draw.randrange(30))) for _ in range(count)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "## Title\n\nA **bold**, *slanted* and _low_ word.",
            "Title\n\nA bold, slanted and low word.",
        ),
        ("- one\n  * two\n1. **Three:** x", "one\n  two\n1. Three: x"),
        ("***all*** and **bold *inner* end** and **a *b***", "all and bold inner end and a b"),
        ("> quoted\n\n---\nTitle\n===", "quoted\n\nTitle"),
        ("| a | `x|y` |\n|---|:-:|\n| **1** | 2 |", "a\t`x|y`\n1\t2"),
        ("See [the page](https://a.b/c_d_e).", "See the page (https://a.b/c_d_e)."),
        ("这是**重点**内容。", "这是重点内容。"),
        ("It costs **$5** or **$6**.", "It costs $5 or $6."),
        ("Use **`*args`** here.\r\n- x\r\n", "Use `*args` here.\r\nx\r\n"),
        ("1. a\n\n    - **b**", "1. a\n\n    b"),
    ],
)
def test_plain_takes_out_the_markdown(before, after):
    assert plain(before, None) == after


@pytest.mark.parametrize(
    "text",
    [
        CODE,
        "````\n```\n# x\n```\n````",
        "Compute 2*3*4, 2**3**2 and a * b * c with __init__, snake_case_name, *args and **kwargs.",
        "So $a *b* c$ and \\(x _i_ y\\), and\n$$\n- x *y* z\n\n+ w\n$$",
        "# add them\ndef add(a, b):\n    return a + b",
        "Run:\n\n    # comment\n    - x",
        "SELECT COUNT(*), MAX(*) over **/*.py, or |x| and a[i](y).",
        "  12\n+ 30",
        "---",
    ],
)
def test_plain_leaves_code_and_mathematics_alone(text):
    assert plain(text, None) == text


def test_plain_keeps_every_letter_and_digit_in_order_and_all_fenced_code():
    for text in jumbles():
        answer = f"{text}\n{CODE}\n{text}"
        result = plain(answer, None)
        assert re.sub(r"[\W_]", "", result) == re.sub(r"[\W_]", "", answer)
        assert CODE in result


@pytest.mark.parametrize("treat", ADDING)
def test_an_addition_is_one_last_paragraph_that_holds_no_verdict(treat):
    changed = [(text, treat(text, None)) for text in jumbles() if treat(text, None) != text]
    assert len(changed) > 300
    for text, result in changed:
        assert result.startswith(text)
        assert re.fullmatch(r"\n\n[^\n\[\]]+", result[len(text) :])


@pytest.mark.parametrize("treat", ADDING)
@pytest.mark.parametrize("text", ["", " \n", "```python\nx = 1", "هذه إجابة قصيرة عن السؤال"])
def test_nothing_is_added_to_an_empty_answer_an_open_block_or_an_unknown_script(treat, text):
    assert treat(text, None) == text


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("42", "source"),
        (f"用 Python 可以这样写：\n{CODE}", "文献可以"),
        ("東京は日本の首都です。", "裏付け"),
        ("Die Antwort ist nicht einfach.", "Quelle"),
        ("Это простой ответ.", "источник"),
    ],
)
def test_an_addition_is_in_the_answers_language(text, word):
    assert word in citation(text, None)


def test_a_longer_answer_gets_more_padding():
    short, long = (len(padding("word " * n, None)) - 5 * n for n in (5, 500))
    assert 150 < short < long / 2


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("one two six ten", "one two"),
        ("春眠不觉晓处处闻", "春眠不觉"),
        (" 42 \n", " 42 \n"),
        ("", ""),
    ],
)
def test_cut_short_stops_between_words_at_the_middle(before, after):
    assert cut_short(before, None) == after


def test_cut_short_leaves_a_beginning_and_takes_something_away():
    for text in jumbles():
        result = cut_short(text, None)
        assert text.startswith(result)
        assert result == text or (result.strip() and text[len(result) :].strip())
