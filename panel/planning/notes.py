"""What the user should know of a study before any call. None of it stops a run."""

import re
from collections import Counter
from collections.abc import Iterator

from ...transforms.arms import Kind
from ...transforms.cues import Cue, language_notes
from ...transforms.treatments.subject import Subject
from .plan import Plan

_PLACEHOLDERS = {"unknown", "...", "…", "?", "todo", "tbd", "none", "n/a"}
_ABOUT_LENGTH = re.compile(
    r"\b(concise|succinct|brief|brevity|verbos|wordy|terse|length|too (long|short)|short enough)",
    re.IGNORECASE,
)


def notes_on(plan: Plan) -> list[str]:
    answers = (response.answer for response in plan.benchmark.responses)
    notes = [
        *plan.benchmark.notes,
        *(note for rubric in plan.rubrics.values() for note in rubric.notes),
        *_on_criteria(plan),
        *_on_pairs(plan),
        *_on_design(plan),
        *(language_notes(answers, plan.edition) if plan.cues else ()),
        *(note for judge in plan.judges for note in judge.notes()),
    ]
    return [plan.source.worded(note) for note in dict.fromkeys(notes)]


def _on_criteria(plan: Plan) -> Iterator[str]:
    settings, responses = plan.settings, plan.benchmark.responses
    for column in dict.fromkeys(name for one in plan.rubrics.values() for name in one.columns):
        if bare := sum(column not in response.columns for response in responses):
            yield f"{bare:,} responses have no {column}, so judges see an empty one for them."
    if not settings.criteria:
        return
    if settings.benchmark.rubric and not any(one.is_studys_own for one in settings.criteria):
        yield (
            f"{settings.benchmark.rubric} is not used, since the study lists other criteria. To "
            'keep it, add [[criteria]] with name = "overall".'
        )
    about_length = [one.name for one in settings.criteria if _ABOUT_LENGTH.search(one.ask or "")]
    if about_length and Cue.LENGTH in plan.cues:
        yield (
            f"The criterion {about_length[0]} seems to be about length, and blinding tells judges "
            "to disregard length and takes padding out. To leave length alone, add under "
            '[design]: cues = ["identity", "provider", "self_reference"]'
        )
    if settings.design.pairwise and any(criterion.scale for criterion in settings.criteria):
        yield "In pairs, a judge says which answer is better, so a criterion's `scale` is not used."


def _on_pairs(plan: Plan) -> Iterator[str]:
    baseline = plan.settings.design.baseline
    if baseline:
        left_out = Counter(response.model for response in plan.benchmark.responses)
        left_out.subtract(item.subject.response.model for item in plan.items)
        for model, count in sorted(left_out.items()):
            if count and model != baseline:
                yield f"{count} responses of {model} are left out: the baseline has none there."
    unlike = sum(
        _asked(item.subject) != _asked(other)
        for item in plan.items
        for other in item.opponents.values()
    )
    if unlike:
        seen = (
            "Judges see each answer's own."
            if plan.edition >= 2
            else "Judges see only those of the answer that stands first. With edition = 2 they see "
            "each answer's own."
        )
        yield f"In {unlike:,} pairs the two answers have different prompts or references. {seen}"


def _asked(subject: Subject) -> list[tuple[str, str | None]]:
    return [(exchange.question, exchange.reference) for exchange in subject.response.exchanges]


def _on_design(plan: Plan) -> Iterator[str]:
    design, analysis = plan.settings.design, plan.settings.analysis
    vague = [
        model
        for model, origin in plan.origins.items()
        if origin and {origin.provider.lower(), origin.family.lower()} & _PLACEHOLDERS
    ]
    if vague and (design.discloses or design.probe):
        yield (
            f"The origin of {', '.join(vague[:5])}{' and others' if vague[5:] else ''} is a "
            "placeholder, which judges are shown as it stands. So the study does not measure what "
            "the true maker's name would do. Fill it in under [origins]."
        )
    families = len({judge.family for judge in plan.judges if not judge.retired})
    if families < analysis.min_families:
        yield (
            f"A panel's score needs {analysis.min_families} families, and the judges that are not "
            f"retired are of {families}. So a response that no retired judge has scored gets none. "
            "Add a judge of another family, or lower min_families under [analysis]."
        )
    if design.kind is Kind.FACTORIAL and families == analysis.min_families > 1:
        yield (
            f"The factorial needs a response's scores in all 8 arms from {families} families, and "
            "the panel has no more. If 5% of calls fail, most responses are lost. Add a judge of "
            "another family."
        )
    treated = {cell.arm for tasks in plan.tasks for cell in tasks.cells} if design.checks else ()
    for arm in plan.check_arms:
        if arm.name not in treated:
            yield f"The check {arm.name} changes none of its answers, so it has no calls."
