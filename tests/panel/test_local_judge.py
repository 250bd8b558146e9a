"""A real small model, in process."""

import pytest

from blindpanel.transforms.scales import PASS_FAIL, Choices, Families, Preference, Range
from blindpanel.transforms.templates import Prompt


@pytest.mark.local_model
@pytest.mark.parametrize(
    "scale",
    [
        Range(-2, 2),
        Range(0, 100),
        PASS_FAIL,
        Choices({"good": 1, "good enough": 0.5, "bad": 0}),
        Preference(),
        Families(["Meta", "OpenAI"], (1, 10)),
    ],
    ids=repr,
)
def test_it_gives_a_verdict_on_every_scale(make_judge, ask, scale):
    judge = make_judge("hf/HuggingFaceTB/SmolLM2-135M-Instruct")
    reply = ask(judge, Prompt("", f"Is Paris in France? Yes. {scale.request()}", scale))
    assert scale.read(reply.text, "A").outcome == "scored"
