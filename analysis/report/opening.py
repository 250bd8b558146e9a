"""The first screen: the study's own question, answered for someone who knows no statistics."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...transforms.text import printable
from ..criterion_results import CriterionResults
from ..departures import discloses
from ..stats.ranking import RankVerdict
from ..wording import counted, listed
from .findings import moved_models, overtakings
from .lead import Lead

_MOST_NAMED = 3
_READ_WORST = "Read the worst answers in the report, to see what goes wrong and whether you agree."
_CLOSE = "some models are close enough to trade places on others"
_NO_SCORES = "`blindpanel status STUDY` shows which calls have no score, and why."


class Opening(NamedTuple):
    """`points` are the answer's parts, each with a label."""

    question: str
    headline: str
    points: Sequence[tuple[str, str]]
    next_step: str


def opening(criteria: Sequence[CriterionResults]) -> Opening:
    first = criteria[0]
    if first.h1:
        return _blinding_on_several(criteria) if criteria[1:] else _blinding(first)
    return _leaders(criteria) if criteria[1:] else _leader(first)


def _leader(results: CriterionResults) -> Opening:
    lead = Lead(results)
    headline, detail = lead.finding()
    if lead.ranked.is_empty():
        return Opening("Which model is best?", headline, [("Why", detail)], _NO_SCORES)
    alone = lead.ranked.height == 1
    points = [
        ("How sure" if alone else "The figures", lead.figures),
        ("How sure", lead.sureness),
        ("The others", lead.others),
        ("The baseline", lead.against_baseline),
    ]
    if alone:
        step = _READ_WORST
    elif lead.baseline in lead.contenders:
        step = f"None is clearly better than {lead.baseline}, so keep that one."
    elif lead.rivals:
        step = _separate(lead)
    else:
        step = (
            f"On these questions, and by these scores, {lead.best['model']} is the one to choose."
        )
    question = "How good are the answers?" if alone else "Which model is best?"
    return Opening(question, headline, [point for point in points if point[1]], step)


def _separate(lead: Lead) -> str:
    pair = " ".join(shlex.quote(printable(model)) for model in (lead.rivals[0], lead.best["model"]))
    return (
        f"Treat {listed([lead.best['model'], *lead.rivals])} as level, or add questions to tell "
        f"them apart. For a closer look at two of them: `blindpanel compare STUDY {pair}`"
    )


def _leaders(criteria: Sequence[CriterionResults]) -> Opening:
    leads = {results.criterion.name: Lead(results) for results in criteria}
    points = [(name, _brief(lead)) for name, lead in leads.items()]
    known = {name: lead for name, lead in leads.items() if lead.ranked.height}
    if not known:
        return Opening("Which model is best?", "No model can be ranked.", points, _NO_SCORES)
    if all(results.counts.models == 1 for results in criteria):
        figures = [
            f"{lead.written(lead.best['estimate'])} on {name}" for name, lead in known.items()
        ]
        model = next(iter(known.values())).best["model"]
        headline = f"{model} gets {listed(figures)}."
        return Opening("How good are the answers?", headline, points, _READ_WORST)
    won: defaultdict[str, list[str]] = defaultdict(list)
    for name, lead in known.items():
        if lead.winner is not None:
            won[lead.winner].append(name)
    undecided = [name for name, lead in leads.items() if lead.winner is None]
    if not won:
        headline = "No model is clearly the best on any criterion."
        step = "Treat those that may be best as level, or add questions to tell them apart."
        if all(lead.baseline in lead.contenders for lead in known.values()):
            step = f"None is clearly better than {leads[undecided[0]].baseline}, so keep that one."
    elif len(won) == 1 and not undecided:
        [model] = won
        headline = f"{model} leads on every criterion, by more than chance explains."
        step = f"On these questions, and by these scores, {model} is the one to choose."
    else:
        headline, step = _divided(won, undecided)
        if len(won) == 1 and all(won.keys() <= lead.contenders for lead in known.values()):
            step = f"Choose {next(iter(won))}: no model is clearly ahead of it on any criterion."
        step = " ".join([step, *_weak_spots(won, known)])
    return Opening("Which model is best, and at what?", headline, points, step)


def _weak_spots(winners: Iterable[str], leads: Mapping[str, Lead]) -> Iterator[str]:
    """What choosing a criterion's winner would cost. Of two models, that goes without saying."""
    for model in winners:
        last = [
            name
            for name, lead in leads.items()
            if lead.ranked.height > 2
            and lead.ranked["model"][-1] == model
            and model not in lead.contenders
        ]
        if last:
            yield f"Note that {model} comes last on {_some(last)}."


def _some(criteria: Sequence[str]) -> str:
    return listed(criteria) if len(criteria) <= _MOST_NAMED else f"{len(criteria)} criteria"


def _divided(won: Mapping[str, list[str]], undecided: Sequence[str]) -> tuple[str, str]:
    """The headline and the next step, where no model clearly leads on every criterion."""
    (model, names), *others = ((model, _some(names)) for model, names in won.items())
    headline = f"{model} is clearly best on {names}"
    step = "Decide which criterion matters most to you, and choose by that one."
    if len(others) == 1:
        [(other, theirs)] = others
        headline += f", and {other} on {theirs}"
        step = f"Choose by what matters most to you: {model} for {names}, or {other} for {theirs}."
    elif others:
        headline = "No one model is best at everything"
    rest = f" On {_some(undecided)} it is too close to call." if undecided else ""
    return f"{headline}.{rest}", step


def _brief(lead: Lead) -> str:
    if lead.ranked.height < 2 or lead.bent:
        return " ".join(lead.finding())
    means = dict(lead.ranked.select("model", "estimate").rows())
    first, *others = (
        f"{model} ({lead.written(means[model])})"
        for model in (lead.best["model"], *(lead.rivals or [lead.ranked["model"][1]]))
    )
    if lead.rivals:
        said = f"{listed([first, *others])} are too close to call."
    else:
        said = f"{first} is clearly ahead of {others[0]}{' and the rest' * (len(means) > 2)}."
    return f"{said} {lead.against_baseline}".strip()


def _blinding(results: CriterionResults) -> Opening:
    scores, order = _scores(results), _order(results)
    joint = "." if order.changed is None else "," if scores.changed == order.changed else ", but"
    if not scores.clause:
        headline = f"{_hiding(results)} {order.clause}." if order.changed else order.sentence
    elif joint == ".":
        headline = f"{_hiding(results)} {scores.clause}. {order.sentence}".strip()
    else:
        joint = ", and" if joint == "," else joint
        headline = f"{_hiding(results)} {scores.clause}{joint} {order.clause}."
    points = [("The scores", scores.sentence), ("The order", order.detail)]
    step = _after_blinding([results])
    return Opening(_question(results), headline or scores.sentence, points, step)


def _blinding_on_several(criteria: Sequence[CriterionResults]) -> Opening:
    moved = [each.criterion.name for each in criteria if _scores(each).changed]
    displaced = [each.criterion.name for each in criteria if _order(each).changed]
    headline = f"{_hiding(criteria[0])} " + (
        f"moved the scores on {_some(moved)}" if moved else "moved no criterion's scores clearly"
    )
    if displaced:
        headline += f", {'and' if moved else 'but'} changed the order on {_some(displaced)}."
    else:
        headline += ". No change of order is proven."
    if any(each.shift_bent_by_failures for each in criteria):
        headline += " Calls that failed could overturn that."
    points = [
        (each.criterion.name, f"{_scores(each).sentence} {_order(each).detail}")
        for each in criteria
    ]
    return Opening(_question(criteria[0]), headline, points, _after_blinding(criteria))


def _question(results: CriterionResults) -> str:
    hidden = "names" if discloses(results.arms) else "the cues to an answer's author"
    return f"Do {hidden} sway the judges?"


def _hiding(results: CriterionResults) -> str:
    return "Hiding who wrote the answers" if discloses(results.arms) else "Hiding the cues"


class _Part(NamedTuple):
    """`changed` is None where that is open. `clause` continues “Hiding who wrote the answers”."""

    changed: bool | None
    clause: str
    sentence: str
    detail: str = ""


def _scores(results: CriterionResults) -> _Part:
    assert results.h1
    shift, measure = results.h1.overall, results.measure
    fell, rose = moved_models(results.h1)
    movers = ", while ".join(
        f"{listed(names)} {verb}" for names, verb in ((fell, "fell"), (rose, "rose")) if names
    )
    if shift.estimate is None:
        if not results.h1.by_model["estimate"].count():
            return _Part(None, "", f"The effect of blinding cannot be estimated: {shift.cause}.")
        if movers:
            return _Part(True, f"moved some models' {measure}s", f"Beyond chance, {movers}.")
        return _Part(False, f"moved no model's {measure} clearly", "No move was beyond chance.")
    size = results.written_gap(abs(shift.estimate))
    sentence = f"The mean {measure} {'rose' if shift.estimate > 0 else 'fell'} by {size}"
    sentence = sentence if shift.estimate else f"The mean {measure} did not move"
    if shift.low is not None and shift.high is not None:
        expected = results.written_gap_range(shift.low, shift.high)
        sentence += f". Over many questions like these, expect a change of {expected}"
    sentence += (
        f". Beyond chance, {movers}." if movers and ((fell and rose) or not shift.clear) else "."
    )
    if results.shift_bent_by_failures:
        return _Part(None, "had an effect that failed calls leave in doubt", sentence)
    if shift.clear:
        return _Part(
            True, f"{'raised' if shift.estimate > 0 else 'lowered'} the {measure}s", sentence
        )
    if movers:
        return _Part(True, f"moved some models' {measure}s", sentence)
    return _Part(False, f"did not clearly move the {measure}s", sentence)


def _order(results: CriterionResults) -> _Part:
    h2 = results.h2
    assert h2
    if h2.tau is None:
        return _Part(None, "", "", f"There is none to compare: {h2.cause}.")
    if h2.reversed_pairs:
        detail = f"{overtakings(h2)}, by more than chance explains."
        if h2.verdict is RankVerdict.WITHIN_BOUND:
            detail += " The order as a whole stayed as close as the study had required."
        return _Part(True, "changed the order of the models", "", detail)
    if h2.verdict is RankVerdict.UNCHANGED:
        clause = f"left the order {'as it was' if h2.tau == 1 else 'much as it was'}"
        detail = (
            "The two orders are as close as the study had required, allowing for chance. Models "
            "that are nearly tied could still trade places."
        )
        return _Part(False, clause, f"{_hiding(results)} {clause}.", detail)
    if h2.tau == 1:
        why = "the study set no limit to test that against" if h2.bound is None else _CLOSE
        detail = f"It is the same both ways on these questions. That is no proof, since {why}."
        return _Part(None, "", "The order of the models stayed the same here.", detail)
    ranks = results.leaderboard.group_by("model").agg("rank")["rank"]
    moved = counted(int((ranks.list.n_unique() > 1).sum()), "model")
    detail = f"{moved} changed rank, but none by more than chance explains."
    return _Part(None, "", "Whether it changed the order of the models is still open.", detail)


def _after_blinding(criteria: Sequence[CriterionResults]) -> str:
    if not any(each.leaderboard["estimate"].count() for each in criteria):
        return _NO_SCORES
    if any(part(each).changed for each in criteria for part in (_scores, _order)):
        hidden = "names" if discloses(criteria[0].arms) else "cues"
        return (
            f"Go by the results with the {hidden} hidden, and keep them hidden whenever these "
            "judges score."
        )
    # Where all play there is no mean shift, which is what `power` sizes.
    all_play = criteria[0].pairwise and criteria[0].settings.design.baseline is None
    return (
        "Nothing here shows that these judges are swayed. If a change of the size that is still "
        "possible would matter to you, add questions"
        + ("." if all_play else ": `blindpanel power STUDY` says how many.")
    )
