"""What a question asks for, as far as that changes what counts as a cue."""

from functools import lru_cache

from ..editions import NEWEST
from .patterns import compiled, one_of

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

_ROLE = one_of(r"""
    pretend\w{0,3} role[-_]?play\w{0,3} act(?:ing)?_(?:as|like) (?:role|part|voice)_of persona
    embody impersonate in_character (?:imagine|suppose|picture)_(?:that_)?you(?:rself)?
    (?:speak|answer|respond|reply|talk|write)_(?:as|like) (?:perspective|point_of_view)_of
    you_(?:be|play|will_be) what_would(?=_(?!you)[^.?!\n]{1,40}_say)
""")
# "You are a helpful AI assistant" describes the writer; it does not cast a character.
_YOU_ARE = (
    r"(?<!who )(?<!what )you(?: are|['’]re)(?![^.!?\n]{0,40}, (?:right|aren.t you)\?)"
    r"(?! (?:just )?an? (?:helpful )?(?:(?:ai )?assistant|(?:ai |large )?language model|ai[.,]))"
)
_WRITE = one_of("write compose draft craft create tell give continue generate make_up")
_FICTION = one_of("""
    stor(?:y|ie) tale fiction novel poem sonnet song lyrics monologue scene screenplay skit diary
    haiku limerick rap
""")
# Words that are written for a product or a person to say.
_COPY = one_of("greeting slogan tagline caption disclosure faq auto-?reply welcome")
_PIECE = one_of(rf"""
    {_FICTION} {_COPY} dialog(?:ue)? conversation script journal letter e-?mail speech bio
    introduction riddle tweet post message prompt text blurb
""")
_TRANSLATE = one_of("translate how_(?:do|would)_(?:you|i)_say")
_REWORD = one_of("translate proofread rewrite rephrase paraphrase correct edit fix repeat")
_MACHINE = one_of(r"""
    ai a\.i artificial_intelligence robot android cyborg (?:chat)?bot (?:super)?computer
    language_model (?:virtual|voice)_assistant smart_speaker hal jarvis glados skynet
""")
_JOB = one_of("research engineer scien expert ethic develop specialist company startup programmer")
_GAP = r"\b[^.?!\n]{0,80}?\b"
_CAST = rf"{_ROLE}|{_YOU_ARE}|{_WRITE}{_GAP}{_PIECE}s?"
_CHARACTER = rf"\b(?:{_CAST}|{_REWORD}|{_TRANSLATE})\b"
_NARRATOR = rf"\b(?:{_WRITE}{_GAP}(?:{_FICTION}|{_COPY})s?|{_TRANSLATE})\b"
_MACHINE_CHARACTER = (
    # "A poem about AI" has a topic; "a poem about an AI" has a character.
    rf"\b(?:{_CAST}){_GAP}(?<!about )(?<!on )(?<!generative ){_MACHINE}\b(?! {_JOB})"
    # The question has an AI's own words in it, or asks for some.
    rf"|\b(?:i am|i['’]m) (?:[\w-]{{1,20}}, )?an? {_MACHINE}\b(?! {_JOB})|\bas an? {_MACHINE},? i\b"
    rf"|\ban? {_MACHINE} (?:might|would|could) (?:say|use|give|reply|respond|write)\b"
    rf"|\b{_REWORD}\b(?s:.{{0,200}}?)\bas an? {_MACHINE}\b"
    rf"|\b{_WRITE}{_GAP}riddle"
    rf"|\btranslate\b(?s:.{{0,200}}?)\b(?:ia|ki|{_MACHINE})\b"
)
_ABOUT_COUNTS = r"word[ _-]?count|how many (?:words|characters)|(?:count|number of)(?: the)? words"
_ABOUT_TOKENS = r"\b" + one_of(r"""
    (?:special|stop|control|eos|bos|pad\w{0,4})_token tokeni[sz] (?:chat|prompt)_(?:template|format)
    chatml strike_?through (?:bi|tri|n-?)gram seq2seq (?:llama|mistral|gemma|qwen|b[ae]rt|t5)\b
""")


def sets_length(question: str, edition: int = NEWEST) -> bool:
    """Whether the question says how long the answer should be."""
    return _asks(_LENGTH, question)


def casts_character(question: str) -> bool:
    """Whether the question asks for words in somebody else's voice."""
    return _asks(_CHARACTER, question) or casts_machine(question)


def casts_machine(question: str) -> bool:
    """Whether that somebody may be an AI, so that "I am an AI" is in character."""
    return _asks(_MACHINE_CHARACTER, question)


def casts_narrator(question: str) -> bool:
    """Whether all of the answer may be in a voice that the question leaves open."""
    return _asks(_NARRATOR, question)


def is_about_counts(question: str) -> bool:
    """Whether a word count may be the very thing that was asked for."""
    return _asks(_ABOUT_COUNTS, question)


def is_about_tokens(question: str) -> bool:
    """Whether a special token may be the very thing that was asked for."""
    return _asks(_ABOUT_TOKENS, question)


@lru_cache(maxsize=4096)  # every model answers the same questions
def _asks(pattern: str, question: str) -> bool:
    return compiled(pattern).search(question.lower()) is not None
