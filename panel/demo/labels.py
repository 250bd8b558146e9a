"""Made-up labels, so that the demo can show what people's labels are for."""

from random import Random

from ...store.labels import append_labels
from ...store.rows import OVERALL, Label, Task
from ..labelling.sample import draw_sample
from ..planning.plan import Plan
from ..simulator import Behaviour, expected_score
from ..study.loading import Source

RATERS = ("ash (simulated)", "elm (simulated)")
QUESTIONS = 10
_NOISE = 0.5
_NOTE = "Simulated by the demo. No person gave this label."


def simulate_labels(source: Source) -> int:
    """Label the sample that `label` would draw, as a fair but noisy judge, and count the labels."""
    plan, random, labels = Plan(source), Random(1), list[Label]()
    places = {item.subject.key: place for place, item in enumerate(plan.items)}
    for item in draw_sample(source.log, QUESTIONS):
        prompt = plan.render(Task(places[item.unit[:3]], "single", OVERALL, "blinded", None, None))
        worth, (low, high) = expected_score(Behaviour(), *prompt[:2]), item.scale.ends()
        for rater in RATERS:
            score = min(max(round(random.gauss(worth, _NOISE)), low), high)
            labels.append(item.label(rater, f"{score:g}", _NOTE))
    append_labels(source.log, labels)
    return len(labels)
