"""One style of figure, for the page and for a paper."""

import base64
import io
import warnings
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ...transforms.text import printable

INK = "#1d2433"
MUTED = "#667085"
RULE = "#d9dde5"
# Blue and orange can be told apart with every common kind of colour blindness.
BLUE = "#1f5fa8"
ORANGE = "#c8551b"

_WIDTH_INCHES = 7.0
_DOTS_AN_INCH = 200
_LABEL_CHARACTERS = 32
_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # A model may be called `$x$`.
    "text.hinting": "none",  # It is slow, and does nothing for print.
    "font.size": 9.5,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#eceef3",
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "svg.fonttype": "none",  # Text stays text, so the browser can draw any script.
    "svg.hashsalt": "blindpanel",
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
}
# Without dates, the same log gives the same bytes.
_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}


@contextmanager
def canvas(height: float, width: float = _WIDTH_INCHES) -> Generator[Figure]:
    """A figure, in inches, to draw on inside the block.

    Give a legend its handles and labels: otherwise it drops a name that starts with `_`.
    """
    with _styled():
        # At the PNG's resolution and on its canvas, so that the text measured for the layout
        # need not be measured again.
        figure = Figure(figsize=(width, height), dpi=_DOTS_AN_INCH)
        FigureCanvasAgg(figure)
        yield figure
        ConstrainedLayoutEngine().execute(figure)  # Once, and not once for each format.


def label(name: str) -> str:
    """A user's name for something, on one line and short enough for an axis."""
    line = " ".join(printable(name).split())
    half = _LABEL_CHARACTERS // 2
    return line if len(line) <= _LABEL_CHARACTERS else f"{line[: half - 1]}…{line[-half:]}"


def data_uri(figure: Figure) -> str:
    """The figure for an `<img src>`, where a browser runs and fetches nothing."""
    return f"data:image/svg+xml;base64,{base64.b64encode(_encode(figure, 'svg')).decode()}"


def save(figure: Figure, folder: Path, name: str) -> None:
    """Write `name` as SVG, PDF and PNG."""
    folder.mkdir(parents=True, exist_ok=True)
    for kind in _OPTIONS:
        (folder / f"{name}.{kind}").write_bytes(_encode(figure, kind))


def _encode(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    with _styled():
        figure.savefig(buffer, format=kind, **_OPTIONS[kind])
    return buffer.getvalue()


@contextmanager
def _styled() -> Generator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
