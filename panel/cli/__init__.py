"""The `blindpanel` command. Each command imports what it needs as it runs, to start quickly."""

import errno
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from ...transforms.errors import InputError
from .jobs import COMMANDS, ByJob
from .streams import forgiving_streams
from .terminal import warn

app = typer.Typer(
    cls=ByJob,
    help="Score language models with LLM judges, and learn how far to trust the scores.\n\n"
    "New here? `blindpanel demo` needs no key. Each command's --help has an example.",
    epilog="Exit status: 0 done, 2 bad input, 3 run again later, 4 a person must act. "
    "From compare: 5 worse, 6 undecided.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A rich traceback would print local variables, and one of them holds a key.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in COMMANDS:
    app.command(command.name, epilog=command.epilog)(command.function)


def _version(asked: bool) -> None:
    if asked:
        from ..version import VERSION

        print(f"blindpanel {VERSION}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    # No command does linear algebra that gains from threads, and starting them is slow.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))


def main() -> None:
    with forgiving_streams():
        _run_command()


def _run_command() -> None:
    try:
        app()
    except InputError as error:
        _fail(error.exit_status, error)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Make room on the disk." if full else "Check the path and its permissions."
        _fail(
            4 if full else 2, f"{error.filename or 'A file'}: {error.strerror or error}. {remedy}"
        )
    except Exception as error:
        from ...store.errors import BusyError, DamagedError, LogError, WriteError

        if not isinstance(error, LogError):
            raise
        needs_a_person = isinstance(error, WriteError | DamagedError)
        _fail(4 if needs_a_person else 3 if isinstance(error, BusyError) else 2, error)


def _fail(status: int, error: object) -> NoReturn:
    warn(f"Error: {error}")
    sys.exit(status)
