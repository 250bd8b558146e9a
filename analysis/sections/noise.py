"""Where the scatter of scores comes from, and which purchase would shrink it most."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Self

from ..criterion_results import CriterionResults
from ..data import CriterionData
from ..stats.estimates import CLUSTER, LEVEL, NEGLIGIBLE, t_quantile
from ..stats.missing import ASKED
from ..stats.noise import Components, Size, cells_of, components, gap_error
from ..stats.prices import price_of
from ..wording import ABSENT, dollars, number, percent
from .section import Finding, Json, Section, Table

# With fewer, the components are themselves mostly noise.
_FEWEST_QUESTIONS = 10
_SOURCES = {
    "model": "Some models are better than others",
    "question": "Some questions are harder than others",
    "model_question": "A model is better at some questions",
    "judge": "Some judges are harsher than others",
    "judge_question": "A judge is harsher on some questions",
    "judge_model": "A judge likes some models",
    "residual": "Judges disagree on an answer",
    "repeat": "A judge disagrees with itself",
}


@dataclass(frozen=True)
class Forecast:
    """The error of the gap between two models, and the further `calls` that buy it."""

    se: float
    se_any_judges: float
    half_width: float
    half_width_any_judges: float
    calls: int
    cost_usd: float | None

    @classmethod
    def of(cls, parts: Components, size: Size, calls: int, cost_usd: float | None) -> Self:
        errors = [gap_error(parts, size, any_judges=general) for general in (False, True)]
        critical = float(t_quantile(1 - LEVEL / 2, size.questions))
        own, general = (round(error, 12) for error in errors)
        return cls(own, general, own * critical, general * critical, calls, cost_usd)


@dataclass(frozen=True)
class Noise(Section):
    """`forecasts` has `now`, and what twice the `questions`, `judges` or `repeats` would give."""

    anchor = "noise"
    kicker = "Noise"
    title = "Where does the noise come from, and what would shrink it?"
    keys = ("noise",)

    parts: Components
    forecasts: dict[str, Forecast]
    is_rate: bool

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        # Where all play all, a score depends on the opponent too, which these components leave out.
        if data.all_play or data.scores[CLUSTER].n_unique() < _FEWEST_QUESTIONS:
            return None
        found = components(cells_of(data.scores.filter(arm=data.main_arm)))
        if found is None or found[1].questions < _FEWEST_QUESTIONS:
            return None
        parts, size = found
        if gap_error(parts, size) < NEGLIGIBLE:
            return None
        doubled = {
            "questions": replace(size, questions=2 * size.questions),
            "judges": replace(size, families=2 * size.families),
        }
        if parts.repeat is not None:
            doubled["repeats"] = replace(size, repeats=2 * size.repeats)
        # Doubling any of the three sends this criterion's calls once more.
        calls = data.scores.filter(ASKED)
        price = calls.height, price_of(calls, data.cost)
        forecasts = {name: Forecast.of(parts, more, *price) for name, more in doubled.items()}
        is_rate = data.pairwise or data.criterion.is_pass_fail
        return cls(parts, {"now": Forecast.of(parts, size, 0, 0.0), **forecasts}, is_rate)

    def to_dict(self) -> Json:
        forecasts = {name: asdict(forecast) for name, forecast in self.forecasts.items()}
        forecasts = forecasts | {"repeats": forecasts.get("repeats")}
        return {"noise": {"components": asdict(self.parts), "forecasts": forecasts}}

    def _margin(self, half_width: float) -> str:
        return f"±{percent(half_width) if self.is_rate else number(half_width)}"

    def findings(self) -> Iterator[Finding]:
        now, questions, judges = (self.forecasts[name] for name in ("now", "questions", "judges"))
        detail = (
            f"Twice the questions would bring that to {self._margin(questions.half_width)}, and "
            f"twice the judges to {self._margin(judges.half_width)}, each for {_price(questions)}."
        )
        if judges.se_any_judges < questions.se_any_judges:
            detail += " For a claim about judges in general, more judges help more."
        known = self._margin(now.half_width)
        yield Finding(f"The gap between two models is known to about {known}.", detail)

    def tables(self) -> Iterator[Table]:
        yield Table(
            "What more would buy",
            ["Study"],
            ["With these judges", "With judges in general", "Further calls", "Price"],
            [
                [
                    "As it is" if name == "now" else f"Twice the {name}",
                    f"{self._margin(one.half_width)}",
                    f"{self._margin(one.half_width_any_judges)}",
                    f"{one.calls:,}" if one.calls else ABSENT,
                    dollars(one.cost_usd) if one.calls else ABSENT,
                ]
                for name, one in self.forecasts.items()
            ],
            "The 95% margin of error of the gap between two typical models. “Judges in general” "
            "also counts these judges' tastes for particular models as error, and is rough when "
            "they are few. Prices assume calls like this study's, and leave out new answers.",
        )
        parts = {name: value for name, value in asdict(self.parts).items() if value is not None}
        total = sum(parts.values())
        yield Table(
            "Why scores differ",
            ["Source"],
            ["Variance", "Share"],
            [
                [source, number(parts[name]), percent(parts[name] / total)]
                for name, source in _SOURCES.items()
                if name in parts
            ],
            "Each family of judges counts as one judge. The first row is the signal. Hard "
            "questions and harsh judges move every model alike, so they do not blur a gap."
            + (" Telling a judge's own noise apart takes `repeats = 2`." * ("repeat" not in parts)),
            folded=True,
        )


def _price(forecast: Forecast) -> str:
    money = f" (about {dollars(forecast.cost_usd)})" if forecast.cost_usd else ""
    return f"{forecast.calls:,} more calls{money}"
