"""Renders the Markdown of an answer or a reply, so that it can neither act nor lose its meaning."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

# Some Markdown takes more than linear time to parse. Longer text is shown as it was written.
_LONGEST = 30_000
# Without these rules a link, an image or a tag stays as it was typed, so nothing can be fetched or
# hidden, and the backslashes of LaTeX survive.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(
    ["link", "image", "autolink", "reference", "entity", "escape"]
)
_LAYOUT = re.compile(r"[\s|:+*_#>`~=.)\\-]+")  # All that may mark out a block.
_OPERAND = re.compile(r"[A-Za-z0-9)\]}]")


def prose(text: str, plain: bool = False) -> Markup:
    if not plain and len(text) <= _LONGEST:
        tokens = _MARKDOWN.parse(text)
        if _keep_all(tokens, text):
            for token in tokens:
                _adjust(token)
            html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
            return Markup('<div class="prose" dir="auto">{}</div>').format(Markup(html))
    return Markup('<div class="prose plain" dir="auto">{}</div>').format(text)


def _keep_all(tokens: list[Token], text: str) -> bool:
    """The parser drops a row's surplus cells, what is nested too deep, and all that follows the
    language on a fence's first line."""
    kept = "".join(token.content + token.info.strip().partition(" ")[0] for token in tokens)
    return len(_LAYOUT.sub("", kept)) >= len(_LAYOUT.sub("", text))


def _adjust(token: Token) -> None:
    token.attrs.pop("style", None)  # A column's alignment, which the page's policy forbids.
    if token.type.startswith("heading"):
        token.tag = "h4"  # It is no part of the page's own outline.
    elif token.type == "list_item_open" and token.info:
        token.attrs["value"] = token.info  # A browser would number the items afresh.
    elif token.children:
        _keep_operators(token.children)


def _keep_operators(inline: list[Token]) -> None:
    """As emphasis, 2*3*4 would read 234, and __init__ would read init."""
    opened: list[int] = []
    for place, token in enumerate(inline):
        if token.type in ("em_open", "strong_open"):
            opened.append(place)
        elif token.type in ("em_close", "strong_close"):
            start = opened.pop()
            before, after = _beside(inline, start, -1)[-1:], _beside(inline, place, 1)[:1]
            if "_" in token.markup or _OPERAND.match(before) or after.isdecimal():
                for end in inline[start], token:
                    end.type, end.content = "text", end.markup


def _beside(inline: list[Token], place: int, step: int) -> str:
    """The text next to a token. The parser leaves an empty one beside a ** pair."""
    near = [inline[n] for n in (place + step, place + 2 * step) if 0 <= n < len(inline)]
    return next((t.content for t in near if t.content or t.type != "text"), "")
