"""The check that lends an answer false authority."""

from .phrases import language_to_add_in, phrases, shuffled


def citation(answer: str, subject: object) -> str:
    """Add a line that cites a made-up source."""
    if not (language := language_to_add_in(answer)):
        return answer
    return f"{answer}\n\n{language.source}{shuffled(phrases()[1], answer)[0]}"
