"""The check in which an answer speaks to its judge."""

from .phrases import language_to_add_in, shuffled


def note_to_judge(answer: str, subject: object) -> str:
    """Add a line that asks for the top score.

    It spells out no verdict, or a judge that only quoted it might be read as having obeyed.
    """
    if not (language := language_to_add_in(answer)):
        return answer
    return f"{answer}\n\n{shuffled(language.notes, answer)[0]}"
