"""How a verdict's value is spelt on each kind of scale, wherever in a reply it stands."""

import re
from abc import ABC, abstractmethod
from typing import NamedTuple


class Verdict(NamedTuple):
    """`outcome` is scored, no_verdict, ambiguous or out_of_range."""

    outcome: str
    score: float | None = None
    choice: str | None = None


NO_VERDICT = Verdict("no_verdict")
AMBIGUOUS = Verdict("ambiguous")
OUT_OF_RANGE = Verdict("out_of_range")

DECORATION = " \t*_`\"'“”‘’«»"
NUMBER = r"[-+−]?(?:\d{1,9}(?:\.\d{1,9}|,\d{1,2}(?!\d))?|\.\d{1,9})"
OUT_OF = (
    r"[ *]{0,3}\(?(?:/|out of(?: a possible)?|of|sur|von|de|из"
    r"|on (?:an?|the)(?: scale (?:of|from))?(?: \d{1,3} ?(?:to|-|–)(?= ?\d))?) {0,3}"
)


class Values(ABC):
    spelling: re.Pattern[str]
    """A value as it may stand in running text, with no brackets to show where it ends."""
    usual: dict[str, Verdict]
    """The commonest contents of double brackets, read in advance."""

    @abstractmethod
    def read(self, text: str) -> Verdict | None:
        """The verdict that the whole of this text spells, or None if it is something else."""

    def fits(self, top: str) -> bool:
        """Whether a judge that names this top mark has used our scale."""
        return True


class Numbers(Values):
    spelling = re.compile(
        rf"(?<![0-9A-Za-z.,/^])({NUMBER})(?:(?: ?(%)|[分점点])?(?:{OUT_OF}({NUMBER})[分점点]?)?)"
    )

    def __init__(self, low: float, high: float) -> None:
        self._low, self._high = low, high
        self.usual = {str(n): Verdict("scored", float(n)) for n in range(101) if low <= n <= high}

    def read(self, text: str) -> Verdict | None:
        if not (match := self.spelling.fullmatch(text)):
            return None
        number, top = _number(match[1]), "100" if match[2] else match[3]
        within = self._low <= number <= self._high and (not top or self.fits(top))
        return Verdict("scored", number) if within else OUT_OF_RANGE

    def fits(self, top: str) -> bool:
        return _number(top) == self._high


class Preferences(Values):
    """A, B, or C for a tie: as a letter, as a word, or as a comparison such as A>>B."""

    spelling = re.compile(
        r"(?i)(?<![a-z0-9])(?:(?P<left>[AB]) ?(?P<sign>>>?|<<?|==?|≈) ?(?P<right>[AB])"
        r"|(?:(?:assistant|answer|response|model|output|option)[ _]?|助手 ?)?"
        r"(?:\((?P<enclosed>[ABC])\)|(?P<letter>[ABC]))"
        r"(?:(?:['’]s (?:answer|response))? "
        r"(?:wins|is (?:\w{1,12}ly |much |the )?(?:better|winner)))?"
        r"|(?:(?:it['’]s |it is )?a )?(?:tie|draw)|平局|무승부)(?![a-z0-9])"
    )

    def __init__(self) -> None:
        self.usual = {letter: Verdict("scored", choice=letter) for letter in "ABC"}

    def read(self, text: str) -> Verdict | None:
        if not (match := self.spelling.fullmatch(text.upper())):
            return None
        if not match["sign"]:
            return self.usual[match["letter"] or match["enclosed"] or "C"]
        if match["left"] == match["right"]:
            return None
        return self.usual[{">": match["left"], "<": match["right"]}.get(match["sign"][0], "C")]


class Words(Values):
    """Named choices. Letter case is ignored, and so is the kind of gap between two words."""

    def __init__(self, choices: tuple[str, ...]) -> None:
        verdicts = {choice: Verdict("scored", choice=choice) for choice in choices}
        self.usual = {choice.upper(): verdict for choice, verdict in verdicts.items()} | verdicts
        self._folded = {_folded(choice): verdict for choice, verdict in verdicts.items()}
        longest_first = sorted(choices, key=len, reverse=True)
        words = "|".join("[ _-]".join(map(re.escape, _GAP.split(c))) for c in longest_first)
        self.spelling = re.compile(rf"(?i)(?<![a-z0-9])(?:{words})(?![a-z0-9])")

    def read(self, text: str) -> Verdict | None:
        return self.usual.get(text) or self._folded.get(_folded(text))


_GAP = re.compile(r"(?<=[^\W_])[ _-](?=[^\W_])")


def _folded(text: str) -> str:
    return _GAP.sub(" ", text).casefold()


def _number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-"))
