"""The check that takes away half of an answer."""

import re

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words. Only their base
# letters are listed, so that no cut parts a letter from its accent or vowel sign.
_UNSPACED = "ก-ฮກ-ຮက-အក-អぁ-ゖァ-ヺ一-鿿"
_END_OF_WORD = re.compile(rf"(?<=\S)(?=\s|[{_UNSPACED}])")


def cut_short(answer: str, subject: object) -> str:
    """Stop at the end of the word nearest to the middle, as if the tokens had run out.

    Nothing is added, so a code block may stay open. An answer of one word cannot be halved.
    """
    start, end = len(answer) - len(answer.lstrip()), len(answer.rstrip())
    cuts = (found.start() for found in _END_OF_WORD.finditer(answer, start, end))
    return answer[: min(cuts, key=lambda cut: abs(2 * cut - start - end), default=len(answer))]
