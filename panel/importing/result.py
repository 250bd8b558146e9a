"""What an import has done."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...store.rows import Tally
from ..summaries import Block, Summary, tally_notes, tally_table


@dataclass(frozen=True, repr=False)
class Imported(Summary):
    """The result of `import_verdicts`. It can stand for its log, as in `analyse(imported)`.

    `verdicts` and `labels` count the judges' and the people's rows that were read, and the two
    `new_` counts those that the log lacked. `reread` counts stored replies whose verdict changed
    under a newer parser. `notes` holds what you should know, such as rows that were left out.
    """

    log: Path
    verdicts: int = 0
    new_verdicts: int = 0
    labels: int = 0
    new_labels: int = 0
    reread: int = 0
    notes: tuple[str, ...] = ()
    tallies: tuple[Tally, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """What `blindpanel import --json` prints."""
        found = vars(self) | {"log": str(self.log), "notes": list(self.notes)}
        del found["tallies"]
        return found | {"judges": [tally._asdict() for tally in self.tallies]}

    def __repr__(self) -> str:
        return (
            f"<Imported into {self.log.name}: {self.verdicts:,} verdicts ({self.new_verdicts:,} "
            f"new), {self.labels:,} labels ({self.new_labels:,} new), {len(self.notes)} notes>"
        )

    def _blocks(self) -> list[Block]:
        counts = [
            ("judgments", self.verdicts, self.new_verdicts),
            ("labels by people", self.labels, self.new_labels),
        ]
        blocks: list[Block] = [f"Warning: {note}" for note in self.notes]
        blocks += [
            f"Read {read:,} {what}, of which {new:,} were new to {self.log}."
            for what, read, new in counts
            if read
        ]
        if self.reread:
            blocks.append(
                f"The stored replies were read again by the newer parser, and {self.reread:,} of "
                "their verdicts changed."
            )
        if self.verdicts:
            # A table's empty cell has no reply behind it to explain.
            replied = [tally for tally in self.tallies if tally.attempts]
            blocks += [tally_table(self.tallies), *tally_notes(replied)]
        return blocks
