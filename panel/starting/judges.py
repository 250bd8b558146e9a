"""The judges of a new study, and what the user should know of them as a panel."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import ValidationError

from ...transforms.editions import NEWEST
from ...transforms.errors import InputError
from ...transforms.origins import find_origin
from ..providers.examples import EXAMPLE_JUDGES
from ..providers.hosts import HOSTS, base_url_for
from ..study import judge_keys, schema
from ..study.complaints import complaints
from ..study.judges import Judge, judges_of

_GIVEN_UP = {
    1: "Its taste, and any favour to its own family's answers, go unchecked: no other family can "
    "disagree with it.",
    2: "Where the two disagree there is no third to side with one, and each one's bias is half of "
    "every score.",
}


class Panel(NamedTuple):
    judges: Sequence[Judge]
    chosen: bool
    """False if the user named none, and these are only examples."""
    min_families: int
    notes: Sequence[str]


def panel_of(models: Sequence[str], base_url: str | None) -> Panel:
    if base_url is not None:
        try:
            judge_keys.address(base_url)
        except ValueError as error:
            raise InputError(f"--base-url: {error}.") from None
    keys = [_keys(model, base_url) for model in models or EXAMPLE_JUDGES]
    families = len({str(judge.family).casefold() for judge in keys})
    analysis = schema.Analysis(min_families=min(families, schema.Analysis().min_families))
    settings = schema.Settings(benchmark=schema.Benchmark(path="."), analysis=analysis, judges=keys)
    judges = judges_of(settings, {}, "--judge", NEWEST)
    notes = (
        list(_notes(judges, families))
        if models
        else [
            "Name your judges at the end of the study file, where three examples are ready. "
            "simulated/fair, simulated/harsh and simulated/gullible need no key."
        ]
    )
    return Panel(judges, bool(models), analysis.min_families, notes)


def _keys(model: str, base_url: str | None) -> judge_keys.Judge:
    try:
        model = judge_keys.Judge(model=model).model
    except ValidationError as error:
        raise InputError(complaints(error, "--judge", "")) from None
    provider, _, name = model.partition("/")
    origin = find_origin(name)
    served = base_url and not HOSTS[provider].in_process
    return judge_keys.Judge(
        model=model,
        family=origin.family if origin else name,
        base_url=base_url_for(provider, base_url) if base_url and served else None,
    )


def _notes(judges: Sequence[Judge], families: int) -> Iterator[str]:
    if families in _GIVEN_UP:
        count = "one family" if families == 1 else "two families"
        yield (
            f"The panel has {count}, so min_families = {families}. {_GIVEN_UP[families]} Judges "
            "can be added later, and only their calls are paid for."
        )
    real = [judge for judge in judges if not judge.simulated]
    if strangers := [judge.name for judge in real if find_origin(judge.model_id) is None]:
        yield (
            f"Check the family of {', '.join(strangers)}. A judge of no known family stands as its "
            "own, so two of one maker would count as independent."
        )
    if any(judge.settings.base_url for judge in judges):
        yield "If the server at --base-url needs a key, name its variable with api_key_env."
