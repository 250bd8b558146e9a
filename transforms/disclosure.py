"""The words that a blinding study adds to a prompt."""

from .origins import Origin

LENGTH_SENTENCE = "Do not let the length of a response influence your judgment."


def identity_line(model: str) -> str:
    return f"[Model: {model}]\n"


def provider_line(origin: Origin) -> str:
    return f"[Provider: {origin.provider}; family: {origin.family}]\n"
