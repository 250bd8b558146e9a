"""The site that `blindpanel view` serves."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...store.giving_way import politely
from .addresses import Address
from .pages import attempts, compare, judges, overview, response, responses
from .rendering import render
from .server import Html, Site
from .study import Study, Visit

Values = Callable[[Visit], dict[str, Any]]

_PAGES: dict[str, Values] = {
    "/": overview.page,
    "/responses": responses.page,
    "/response": response.page,
    "/compare": compare.page,
    "/judges": judges.page,
    "/attempts": attempts.page,
    "/attempt": attempts.one,
}


def viewing_site(study: Study) -> Site:
    def show(values: Values, address: Address) -> Html:
        visit = study.visit(address)
        template = address.path.lstrip("/") or "overview"
        plain = address.get("text") == "plain"
        found = politely(lambda: values(visit))
        return Html(render(template, address, visit=visit, index=visit.index, plain=plain, **found))

    return Site({path: partial(show, values) for path, values in _PAGES.items()})
