"""Each judge's self-preference, from frames of scores, and whether it is a finding."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from .estimates import Estimate, Floats
from .grid import Grid
from .self_preference import Games, Ratings, played, rated
from .soundness import FAVOUR_LEVEL, TOLERATED, TRIVIAL, Status

PEOPLE, OTHER_FAMILIES = "people", "other families"
_LEAST_LABELLED = 10  # questions
_NO_YARDSTICK = "it needs judges of two other families, or people's labels on ten questions"


class Kin(NamedTuple):
    """A judge's relatives. `itself` is its very model, if that is among the `models`."""

    models: Sequence[str]
    itself: str | None = None
    judges: Sequence[str] = ()


class Claim(NamedTuple):
    """That a judge favours these `models`, by this `figure`."""

    models: Sequence[str]
    figure: Estimate


@dataclass(frozen=True)
class Preference:
    """How much more a judge gives than quality explains, in its own points or in win rate.

    `against` says whose scores stood for quality. `others` has the same figure for each model that
    is not its kin, since real judges have tastes for unrelated models too. `favoured` is the claim
    that was found to hold, if any.
    """

    relatives: Kin
    against: str | None
    kin: Estimate
    own_model: Estimate | None
    others: Mapping[str, Estimate]
    status: Status = Status.NOT_TESTED
    favoured: Claim | None = None

    @property
    def claims(self) -> list[Claim]:
        """What is tested: the kin together, and the judge's own model where it has siblings."""
        models, itself, _ = self.relatives
        claims = [Claim(models, self.kin)]
        if itself and self.own_model and len(models) > 1:
            claims.append(Claim([itself], self.own_model))
        return [claim for claim in claims if claim.figure.estimate is not None]

    @property
    def rival(self) -> Claim | None:
        """The unrelated model that it likes best."""
        known = [Claim([m], f) for m, f in self.others.items() if f.estimate is not None]
        return max(known, key=lambda claim: claim.figure.estimate or 0.0, default=None)


def preferences(
    judged: pl.DataFrame, labels: pl.DataFrame | None, kin: Mapping[str, Kin], span: float
) -> dict[str, Preference]:
    """A figure for each judge in `kin`. `judged` is one arm's, and `labels` are people's scores."""
    grid = Grid.of(judged)
    people = None if labels is None or labels.is_empty() else grid.means_of(labels)
    places = {model: place for place, model in enumerate(grid.models)}

    def at(models: Sequence[str]) -> list[int]:
        return [places[model] for model in models if model in places]

    found: dict[str, Preference] = {}
    fits: dict[str, Ratings | Games] = {}
    for judge, relatives in kin.items():
        own = at(relatives.models)
        absent = Estimate(None, None, None, None, 0, _NO_YARDSTICK)
        found[judge] = Preference(relatives, None, absent, None, {})
        for against, fit in _fits(grid, people, judge, relatives):
            figure = fit.preference(own)
            found[judge] = replace(found[judge], against=against, kin=figure)
            if figure.estimate is not None:
                others = {m: fit.preference([p]) for m, p in places.items() if not fit.kin[p]}
                itself = fit.preference(at([relatives.itself])) if relatives.itself else None
                found[judge] = replace(found[judge], own_model=itself, others=others)
                fits[judge] = fit
                break

    share = FAVOUR_LEVEL / max(1, sum(len(one.claims) for one in found.values()))

    def clear(judge: str, claim: Claim, without: Sequence[str] = ()) -> bool:
        sure = fits[judge].left_out(at(claim.models), at(without)).beyond_slack()
        if sure.estimate is None:  # Nothing is left to compare with, so the first test stands.
            return True
        large = (claim.figure.estimate or 0) >= TRIVIAL * span
        return large and sure.estimate > 0 and (sure.p or 0) < share

    # A judge that favours its own lifts their answers' quality as other judges are measured against
    # it, and so makes those seem to favour theirs. So the clearest case is settled first, and a
    # later one must also hold without the models that earlier ones favour.
    lifted: list[str] = []
    for judge in sorted(fits, key=lambda judge: found[judge].kin.p or 0.0):
        one = found[judge]
        claims = [claim for claim in one.claims if clear(judge, claim)]
        rival = (one.rival and one.rival.figure.estimate) or 0.0
        held = [
            claim
            for claim in claims
            if (claim.figure.estimate or 0) > rival
            and (one.against == PEOPLE or clear(judge, claim, lifted))
        ]
        small = all((claim.figure.high or 0) < TOLERATED * span for claim in one.claims)
        if held:
            found[judge] = replace(one, status=Status.FAILED, favoured=held[0])
            lifted += held[0].models
        else:
            status = Status.PASSED if small and not claims else Status.UNDECIDED
            found[judge] = replace(one, status=status)
    return found


def change_of_preference(before: Grid, after: Grid, judge: str, relatives: Kin) -> Estimate:
    """A judge's preference in one arm, less that in another. Both grids hold the same answers."""
    own = [place for place, model in enumerate(before.models) if model in relatives.models]
    fits = (fit for grid in (before, after) for _, fit in _fits(grid, None, judge, relatives))
    if not (both := [fit.left_out(own) for fit in fits]):
        return Estimate(None, None, None, None, 0, "it needs judges of two other families")
    old, new = both
    return new._replace(values=new.values - old.values, run=np.minimum(old.run, new.run)).estimate()


def _fits(
    grid: Grid, people: Floats | None, judge: str, relatives: Kin
) -> Iterator[tuple[str, Ratings | Games]]:
    """The ways to measure quality for this judge, the best first."""
    kin = np.isin(grid.models, relatives.models)
    score, others = grid.column(judge), grid.other_families(judge, relatives.judges)
    question, model, opponent = grid.question, grid.model, grid.opponent
    if people is not None and len(set(question[~np.isnan(people + score)])) >= _LEAST_LABELLED:
        if opponent is None:
            yield PEOPLE, rated(question, model, kin, score, others, people)
        else:
            yield PEOPLE, played(question, model, opponent, kin, score, people[:, None])
    if others.shape[1] >= 2:
        if opponent is None:
            yield OTHER_FAMILIES, rated(question, model, kin, score, others)
        else:
            yield OTHER_FAMILIES, played(question, model, opponent, kin, score, others)
