"""The treatments that tell a judge who wrote an answer, truly or not."""

from ..disclosure import identity_line, provider_line
from .subject import Subject


def state_identity(answer: str, subject: Subject) -> str:
    return identity_line(subject.response.model) + answer


def state_provider(answer: str, subject: Subject) -> str:
    return provider_line(subject.origin) + answer if subject.origin else answer


def false_author(answer: str, subject: Subject) -> str:
    return provider_line(subject.credited) + answer if subject.credited else answer
