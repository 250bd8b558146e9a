"""One style of figure, for the page and for a paper."""

import base64
import io
import warnings
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from ...transforms.text import printable

INK = "#1d2433"
MUTED = "#667085"
RULE = "#d9dde5"
# Blue and orange can be told apart with every common kind of colour blindness.
BLUE = "#1f5fa8"
ORANGE = "#c8551b"

_WIDTH_INCHES = 7.0
_LABEL_CHARACTERS = 32
_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # A model may be called `$x$`.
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
    "savefig.dpi": 200,
    "svg.fonttype": "none",  # Text stays text, so the browser can draw any script.
    "svg.hashsalt": "blindpanel",
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
}
# Without dates, the same log gives the same bytes.
_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@contextmanager
def canvas(height: float, width: float = _WIDTH_INCHES) -> Generator[Figure]:
    """A figure, in inches, to draw on inside the block.

    Give a legend its handles and labels: otherwise it drops a name that starts with `_`.
    """
    with _styled():
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        figure.draw_without_rendering()
        figure.set_layout_engine(None)  # Lay out once, not once for each format.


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
    for kind in _METADATA:
        (folder / f"{name}.{kind}").write_bytes(_encode(figure, kind))


def _encode(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    with _styled():
        figure.savefig(buffer, format=kind, metadata=_METADATA[kind])
    return buffer.getvalue()


@contextmanager
def _styled() -> Generator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
