"""The commands that serve a local web page: view and label."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from .target import Target, existing_log
from .terminal import say, suggest, warn

_MANY_CALLS = 100_000

Port = Annotated[
    int, Option(metavar="N", min=0, max=65535, help="The port.", show_default="any free one")
]
NoOpen = Annotated[bool, Option("--no-open", help="Only print the address: open no browser.")]


def view(
    target: Target,
    port: Port = 0,
    no_open: NoOpen = False,
    partial: Annotated[
        bool, Option("--partial", help="Look at an unfinished frozen study. The log records it.")
    ] = False,
) -> None:
    """Read the answers and the judges' reasons in your browser. It works during a run."""
    from ..viewer.server import listen
    from ..viewer.study import Study
    from ..viewer.viewing import viewing_site

    study = Study(existing_log(target), partial)
    with listen(port) as listener:
        # This also refuses what cannot be shown, before there is an address.
        calls = study.progress.latest().total("planned")
        note = f"Its {calls:,} calls take a while to read. " if calls > _MANY_CALLS else ""
        ready = _announcing(f"{note}The study is at this address.", no_open, study.snapshot.latest)
        viewing_site(study).serve(listener, ready)
    suggest("label", target, "--rater", "NAME", why="to check the judges yourself", aside=True)


def label(
    target: Target,
    rater: Annotated[
        str,
        Option(metavar="NAME", help="Who is labelling. The same name goes on where it stopped."),
    ],
    questions: Annotated[
        int | None,
        Option(metavar="N", min=1, help="How many questions to draw.", show_default="30"),
    ] = None,
    sheet: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write the sample to this CSV file instead, for anyone to fill."
        ),
    ] = None,
    port: Port = 0,
    no_open: NoOpen = False,
) -> None:
    """Label a random sample of the answers yourself, to learn whether the judges are right."""
    from ..labelling.sample import QUESTIONS

    log, questions = existing_log(target), questions or QUESTIONS
    if sheet:
        from ..labelling.sheet import write_sheet

        rows = write_sheet(log, sheet, rater, questions)
        say(f"Wrote {rows:,} rows to {sheet}.")
        suggest("import", target, sheet, "--human", why="when its score column is filled in")
        return
    from ..viewer.labelling import Labelling
    from ..viewer.server import listen

    work = Labelling(log, rater, questions)

    def progress() -> str:
        return f"{work.rater} has labelled {len(work.given):,} of {len(work.items):,}."

    with listen(port) as listener:
        work.site().serve(listener, _announcing(f"{progress()} Each is stored at once.", no_open))
    warn(f"\n{progress()}")
    suggest("report", target, why="to set the judges against the labels", aside=True)


def _announcing(
    note: str, no_open: bool, prepare: Callable[[], object] = object
) -> Callable[[str], None]:
    def open_when_prepared(address: str) -> None:
        import webbrowser

        with suppress(Exception):  # The page says what went wrong.
            prepare()
        if not no_open:
            webbrowser.open(address)

    def announce(address: str) -> None:
        print(address, flush=True)
        warn(f"{note} Ctrl-C stops the server.")
        threading.Thread(target=open_when_prepared, args=[address], daemon=True).start()

    return announce
