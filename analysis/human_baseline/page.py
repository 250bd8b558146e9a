"""audit.html and its figure."""

from pathlib import Path

from ..pages.figures import BLUE, INK, MUTED, ORANGE, canvas, data_uri
from ..pages.html import render
from . import wording
from .estimates import RESAMPLES
from .result import AuditFigures, budget_name


def page(audit: AuditFigures) -> str:
    return render(
        Path(__file__).with_name("audit.html.jinja"),
        {
            "interval": wording.interval,
            "submissions": wording.submissions,
            "pct": "{:.2f}".format,
            "grouped": "{:,}".format,
        },
        audit=audit,
        wording=wording,
        resamples=RESAMPLES,
        curve=_curve(audit) if audit.curve_pct else None,
    )


def _curve(audit: AuditFigures) -> str:
    """Human score against attempt budget, with the gap marked."""
    names, scores = list(audit.curve_pct), list(audit.curve_pct.values())
    machines, people = (names.index(budget_name(b)) for b in (audit.budget, audit.published_budget))
    with canvas(3.3) as figure:
        axes = figure.add_subplot()
        # Past the consecutive budgets the axis is no longer to scale.
        steady = sum(name == str(place) for place, name in enumerate(names, 1))
        axes.plot(range(steady), scores[:steady], color=BLUE)
        axes.plot(range(steady - 1, len(names)), scores[steady - 1 :], ":", color=BLUE)
        axes.plot(scores, "o", color=BLUE, markersize=4, clip_on=False)
        axes.plot(machines, scores[machines], "o", color=ORANGE, markersize=8, clip_on=False)

        def mark(text: str, x: float, y: float, above: bool, colour: str) -> None:
            axes.annotate(
                text,
                (x, y),
                (0, 8 if above else -9),
                textcoords="offset points",
                color=colour,
                ha="left" if x < len(names) / 2 else "right",
                va="bottom" if above else "top",
            )

        lower = scores[machines] <= scores[people]
        mark(f"Machines' rule: {scores[machines]:.1f}%", machines, scores[machines], not lower, INK)
        if machines != people:
            axes.hlines(scores[people], machines, people, MUTED, "dashed", linewidth=0.8)
            axes.vlines(machines, scores[machines], scores[people], ORANGE, linewidth=2.5)
            mark(f"Gap: {audit.gap_pp:.1f} points", machines, scores[people], lower, ORANGE)
            if abs(machines - people) > 4:  # any nearer, and the labels would collide
                mark(f"{scores[people]:.1f}%", people, scores[people], lower, INK)
        axes.set_xticks(range(len(names)), names)
        axes.set_yticks(range(0, 101, 20))
        axes.set(ylim=(0, 100), xlabel="Submissions allowed", ylabel="Human score, %")
        axes.grid(axis="y")
    return data_uri(figure)
