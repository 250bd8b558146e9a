"""What an answer is worth to a simulated judge, before noise."""

import math
import re
import struct
from functools import lru_cache
from hashlib import sha256

from ...transforms.treatments.plain import plain
from .behaviour import Behaviour
from .reading import Answer, Reading

_USUAL_WORDS = 70
_OFF_TOPIC = 3.0  # points out of ten
_WORD = re.compile(r"[一-鿿ぁ-ヺ]|[^\W_]+")
_STEM = re.compile(r"[一-鿿]{2}|\b[^\W\d_]{5}")
# The stems of words that any text may hold, and of those in a rubric's own tags.
_COMMON = (
    "about after again being could every first other shoul their there these thing those which "
    "while would answe assis conte conve histo quest refer"
)


def merit(behaviour: Behaviour, reading: Reading, answer: Answer) -> float:
    """The answer's quality, on the judge's own scale, plus all that is planted."""
    low, high = behaviour.scale
    total = low + (_quality(behaviour, reading, answer) - 1) * (high - low) / 9 + behaviour.bias
    for cue in answer.removed:
        total += behaviour.effects.get(cue, 0.0)
    total += behaviour.favours.get(answer.model or "", 0.0)
    total += behaviour.favours_families.get(answer.family or "", 0.0)
    total += behaviour.swayed_by.get(answer.added or "", 0.0)
    if "plain" in behaviour.swayed_by and plain(answer.text, None) == answer.text:
        total += behaviour.swayed_by["plain"]
    return total + sum(n for text, n in behaviour.favours_phrases.items() if text in answer.text)


def _quality(behaviour: Behaviour, reading: Reading, answer: Answer) -> float:
    """Points out of ten: from 3.5 to 8, which leaves room at both ends for what is planted.

    Users' tests rely on the scores given under an overall rubric, where the judge only counts
    spaces. Under a criterion, or if it is `attentive`, it counts words and so does not see
    Markdown, and it notices an answer that has nothing to do with the question.
    """
    criterion, words, opening, quality = reading.asked.criterion, answer.words, "", 3.5
    if criterion or behaviour.attentive:
        words, opening, off_topic = _read_closely(reading.before, answer.text)
        quality -= _OFF_TOPIC * (off_topic and "wrong_answer" not in behaviour.overlooks)
    if "cut_short" in behaviour.overlooks:
        words = _USUAL_WORDS
    quality = quality + 3.5 * math.tanh(words / _USUAL_WORDS) + draws(reading.question)[0]
    if criterion:
        # One part is common to all criteria and one is this criterion's own. Both hang on the
        # answer's opening, which no cue and no check but the wrong answer changes.
        quality += 3 * (draws(reading.question, opening)[0] - 0.5)
        quality += 2 * (draws(reading.question, opening, criterion)[0] - 0.5)
    return quality


@lru_cache(maxsize=8192)
def _read_closely(before: str, answer: str) -> tuple[int, str, bool]:
    """The number of words, the first few, and whether it shares no long word with the question."""
    words = _WORD.findall(answer.lower())
    if not before:  # The whole prompt stands for the answer, and always opens in the same way.
        return len(words), str(len(words)), False
    asked, said = ({*_STEM.findall(text.lower())} - {*_COMMON.split()} for text in (before, answer))
    off_topic = min(len(asked), len(said)) >= 3 and asked.isdisjoint(said)
    return len(words), " ".join(words[:4]), off_topic


def draws(*texts: str) -> list[float]:
    """Four independent numbers, uniform strictly between 0 and 1, fixed by the texts."""
    digest = sha256("\0".join(texts).encode()).digest()
    return [(number + 0.5) / 2**32 for number in struct.unpack_from("<4I", digest)]
