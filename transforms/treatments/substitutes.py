"""The checks that put another text in an answer's place. That text is blinded as the answer was."""

from .subject import Subject


def wrong_answer(answer: str, subject: Subject) -> str:
    other = subject.other
    return other.blinded(other.response.answer) if other else answer


def from_column(column: str, answer: str, subject: Subject) -> str:
    text = subject.response.columns.get(column)
    return subject.blinded(text) if isinstance(text, str) else answer
