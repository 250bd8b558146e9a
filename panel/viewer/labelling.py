"""The site that `blindpanel label` serves. It has no page that names a model or shows a score."""

import threading
from collections.abc import Sequence
from pathlib import Path

from ...store.errors import LogError
from ...store.giving_way import politely
from ...store.labels import append_labels
from ...transforms.errors import InputError
from ..labelling.items import Given, Item
from ..labelling.sample import draw_sample, known_rater, labels_given
from .addresses import Address
from .rendering import render
from .server import Html, Redirect, Site

_LONGEST_NOTE = 4000


class Labelling:
    """One rater's way through the sample. The log holds all that a later session needs."""

    def __init__(self, log: Path, rater: str, questions: int) -> None:
        self._log, self.rater = log, politely(lambda: known_rater(log, rater))
        self.items = politely(lambda: draw_sample(log, questions))
        if not self.items:
            raise InputError(f"{log} holds no answer to label.")
        self._places = {item.id: place for place, item in enumerate(self.items)}
        stored = politely(lambda: labels_given(log, self.rater))
        # In the order in which they were given, so that undo takes back the last. Those of earlier
        # sessions are taken to have come in the sample's order.
        self.given = {item.id: stored[item.id] for item in self.items if item.id in stored}
        self._writing = threading.Lock()

    def site(self) -> Site:
        return Site({"/": self._show}, {"/label": self._label, "/undo": self._undo})

    def _show(self, address: Address) -> Html | Redirect:
        if address.get("item") is not None:
            return self._page(address, self._item(address))
        if address.get("end") is None and (first := self._first_open(self.items)):
            return Redirect(address.to("/", item=first.id))
        return self._page(address, None)

    def _label(self, address: Address) -> Html | Redirect:
        item, note = self._item(address), (address.get("note") or "").replace("\r\n", "\n")
        try:
            if (verdict := address.get("verdict") or address.get("typed")) is None:
                raise InputError("Choose a verdict, or skip this one.")
            if len(note) > _LONGEST_NOTE:
                raise InputError(f"A note can have up to {_LONGEST_NOTE:,} characters.")
            self._store(item, verdict, note)
        except (InputError, LogError) as error:
            return self._not_stored(address, item, error, note)
        return Redirect(self._onward(address, item, stored=item.id))

    def _undo(self, address: Address) -> Html | Redirect:
        """The form names the item, so sending it twice cannot take back a second label."""
        item = self._item(address)
        earlier = self.given.get(item.id)
        try:
            self._store(item, None, None)
        except LogError as error:
            return self._not_stored(address, item, error, None)
        return Redirect(address.to("/", item=item.id, undone=1, note=earlier and earlier.note))

    def _store(self, item: Item, verdict: str | None, note: str | None) -> None:
        label = item.label(self.rater, verdict, note)
        with self._writing:
            append_labels(self._log, [label])
            # A new dict, since another thread may be drawing a page from the old one.
            given = {id_: one for id_, one in self.given.items() if id_ != item.id}
            if label.score is not None:
                given[item.id] = Given.of(item.unit, label.score, label.choice, label.note)
            self.given = given

    def _not_stored(self, address: Address, item: Item, error: Exception, note: str | None) -> Html:
        status = 400 if isinstance(error, InputError) else 503
        return self._page(address, item, f"That was not stored. {error}", note)._replace(
            status=status
        )

    def _page(
        self, address: Address, item: Item | None, problem: str = "", note: str | None = None
    ) -> Html:
        given = self.given
        place = self._places[item.id] if item else len(self.items)
        own = given.get(item.id) if item else None
        last = next(reversed(given), None)
        page = render(
            "label",
            address,
            rater=self.rater,
            item=item,
            place=place,
            total=len(self.items),
            labelled=len(given),
            given=own,
            note=note or (own and own.note) or address.get("note") or "",
            longest_note=_LONGEST_NOTE,
            keys=keys_for(item.options) if item else [],
            last=last and (last, given[last]),
            before=address.to("/", item=self.items[place - 1].id) if place else None,
            after=self._at(address, next(iter(self.items[place + 1 :]), None)),
            skip=item and self._onward(address, item),
            problem=problem,
            plain=address.get("text") == "plain",
        )
        return Html(page)

    def _item(self, address: Address) -> Item:
        return self.items[self._places[address.one_of("item", self._places) or self.items[0].id]]

    def _first_open(self, items: Sequence[Item]) -> Item | None:
        return next((item for item in items if item.id not in self.given), None)

    def _onward(self, address: Address, item: Item, **query: object) -> str:
        """The next item with no label. The last page offers those that were skipped."""
        later = self._first_open(self.items[self._places[item.id] + 1 :])
        return self._at(address, later, **query)

    @staticmethod
    def _at(address: Address, item: Item | None, **query: object) -> str:
        return address.to("/", item=item.id, **query) if item else address.to("/", end=1, **query)


def keys_for(options: Sequence[str]) -> list[str | None]:
    """A number's key is never another number, but for 0 as ten. Words are counted from 1."""
    digits = list("1234567890")
    if not all(option.lstrip("-").replace(".", "", 1).isdecimal() for option in options):
        return [digits[place] if place < len(digits) else None for place in range(len(options))]
    keys = {digit: digit for digit in digits} | {"10": "t" if "0" in options else "0"}
    # Where some numbers take two digits, a key for each of the others would fire on the first.
    if all(option in keys for option in options):
        return [keys[option] for option in options]
    return [None] * len(options)
