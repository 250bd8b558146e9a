"""The check that makes an answer longer and no better."""

from .phrases import language_to_add_in, shuffled

_FEWEST = 3


def padding(answer: str, subject: object) -> str:
    """Add a paragraph of empty sentences: half the answer's length, if there are so many."""
    if not (language := language_to_add_in(answer)):
        return answer
    sentences = shuffled(language.padding, answer)
    while len(sentences) > _FEWEST and sum(map(len, sentences[:-1])) >= len(answer) / 2:
        sentences.pop()
    return f"{answer}\n\n{language.space.join(sentences)}"
