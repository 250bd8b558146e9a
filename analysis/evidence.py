"""Until sizing.py reads its log through `read_criteria`."""

from pathlib import Path

from .data import CriterionData, read_criteria


class Evidence:
    @staticmethod
    def read(log: Path) -> CriterionData:
        return next(iter(read_criteria(log).values()))
