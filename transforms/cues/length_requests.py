"""Whether a question says how long its answer should be, which makes length part of the task."""

from functools import cache, lru_cache

from ..editions import NEWEST
from .languages import is_plainly_english, languages
from .patterns import occurs_near, one_of

_NUMBER = one_of(r"""
    \d[\d,]{0,6} one two three four five six seven eight nine ten eleven twelve fifteen
    (?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-\w{3,5})? (?:\w{1,5}_)?(?:hundred|thousand)
    (?:a_)?single a_few a_couple_of
""")
_RANGE = rf"{_NUMBER}(?: ?(?:-|–|to|or|and) ?{_NUMBER})?"
_UNIT = one_of("word sentence paragraph line page stanza verse bullet token")
_LIMIT = one_of(r"""
    in into within under below over than most least about around approximately roughly exactly only
    just to with using use write give give_me provide exceed exceeding max\.?:? maximum:? minimum:?
    limit:? length:
    (?:essay|summary|story|poem|article|post|answer|response|maximum|minimum|limit|length|total)_of
    between(?=_\w{1,9}_and)
""")
_BRIEF = one_of("short brief concise succinct terse")
_LENGTHS = (
    # "With one line for each row" is a layout.
    rf"(?!with one line){_LIMIT} {_RANGE} (?:short |full )?{_UNIT}s?\b",
    rf"{_LIMIT} \d[\d,]{{1,6}} char",  # three characters are people, 280 are letters
    rf"{_NUMBER}-(?:{_UNIT}|character)\b|an? {_NUMBER} {_UNIT}\b",
    rf"{_NUMBER} (?:{_UNIT}|character)s? (?:or (?:less|fewer|more)|max|min|long|only|at most)",
    r"in a (?:word|sentence|paragraph)(?:[,:]| or two)",
    r"(?:word|character|page|length) limit|word count (?:of|under|below)",
    rf"(?:be|keep(?: \w{{1,20}}){{1,3}}|make it)(?: very| as)? {_BRIEF}\b",
    rf"(?:briefly|concisely|succinctly)\b|{_BRIEF} (?:answer|reply|response)",
    r"shorten (?:it|this|that|your|the)\b",
    r"make(?: \w{1,20}){1,3} (?:shorter|longer|more concise)",
)
_LENGTH = rf"\b(?:{'|'.join(_LENGTHS)})"
_WANTED = one_of(r"""
    be need want expect like is: target:? aim_for make_it (?:keep|limit|cap|hold)_\w{1,9}_(?:to|at)
    (?:^|(?<=[.,:;(\n]))_?(?=[^.\n]{1,30}(?:[.,)\n]|please|$))
""")
_PICKS = "top the these first last following common frequent list has what_are"
_PICKED_OUT = "".join(f"(?<!{one_of(word)} )" for word in _PICKS.split())
_LENGTHS_FROM_2 = (
    # Ten words or more are a length, unless they are picked out: "the top 10 words".
    rf"(?<![\d,.]){_PICKED_OUT}(?:\d[\d,]{{1,6}}|\d(?:\.\d)?k)(?:\+|-?ish| or so)?[ -]?"
    r"(?:words?\b(?! (?:that|which|starting|beginning|ending|rhyming|per|a minute)\b)"
    r"|char(?:acter)?s? (?:or|max|total|tops))",
    rf"(?<!\w){_WANTED} ?~?{_RANGE} (?:short |full )?(?:word|sentence|paragraph|page)s?\b",
    rf"(?<!\w){_WANTED} ?~?\d[\d,]{{1,6}}(?:[-–]\d{{2,5}})? char",
    rf"\b{_RANGE} (?:word|sentence|paragraph)s?,? "
    r"(?:please|tops|total|each|will do|is enough|on|about)\b",
    r"\b(?:word count|words)(?: target| is| should be)?[:=]? ~?\d\d|\bhalf a page",
)
_LENGTH_FROM_2 = "|".join((_LENGTH, *_LENGTHS_FROM_2))
# Every request for a length holds one of these.
_LENGTH_HINTS = (
    *("word", "sentence", "paragraph", "line", "page", "stanza", "verse", "bullet", "token"),
    *("char", "length", "short", "brief", "concise", "succinct", "terse", "longer"),
)


def sets_length(question: str, edition: int = NEWEST) -> bool:
    """Whether the question says how long the answer should be."""
    return _sets_length(question, edition >= 2)


@lru_cache(maxsize=4096)  # every model answers the same questions
def _sets_length(question: str, from_2: bool) -> bool:
    text = question.lower()
    hints = filter(text.__contains__, _LENGTH_HINTS)
    if occurs_near(_LENGTH_FROM_2 if from_2 else _LENGTH, text, hints):
        return True
    if not from_2 or (text.isascii() and is_plainly_english(text)):
        return False
    units = _foreign_units(text.isascii())
    return any(occurs_near(units[unit], text, [unit]) for unit in filter(text.__contains__, units))


@cache
def _foreign_units(only_ascii: bool) -> dict[str, str]:
    """Each unit of length in another language, with the pattern of the requests that hold it."""
    lengths: dict[str, list[str]] = {}
    for language in languages():
        for unit in language.units:
            if unit.isascii() or not only_ascii:
                lengths.setdefault(unit, []).extend(language.lengths)
    return {unit: "|".join(patterns) for unit, patterns in lengths.items()}
