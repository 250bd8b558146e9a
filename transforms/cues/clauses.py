"""Tells from the words around a description whether the writer asserts it, and of itself.

Each test lists the settings that are known to be safe, so an unforeseen one is a missed edit.
"""

from .answer import SAYS, Answer
from .patterns import compiled, one_of

VERB = one_of("is are was has do does means? matters? makes? prevents? limits? allows? includes?")

# "Note that I am an AI" asserts it. "They believe that I am an AI" does not.
_ASSERTS = one_of("""
    note noting remember mind aware understand clarify (?:remind|inform|tell)_you mention
    emphasi[sz]e stress reiterate point_out admit confess afraid sorry given is clear
    upfront transparent honest (?:you|please)_(?:should_)?know (?:must|to)_say
""")
_JOINS = one_of("""
    but and because as since so yet though although while however unfortunately actually well
    oh haha yes
""")
_CLAUSE_START = rf"(?:\A|[^\w \t*]|(?i:\b(?:{_JOINS}|{_ASSERTS}(?: that)?)|, that))[ \t*_]{{0,6}}"
_PREPOSITION = r"\b" + one_of("""
    of to in on by with within beyond outside against about despite not it's exceeds?
""")

_NO_SUBJECT = (
    r"it(?:'s| is| would(?:n't| not)? be| goes)(?: [a-z]{2,14}){0,3}? "
    r"(?:for me|(?:against|beyond|within|not) my|to (?:note|remember|clarify|mention|emphasi[sz]e))"
    r"|let me|(?:(?:this|that|t?here)(?:'s| is| are)|[a-z]{2,12}ing)"
    r"(?: (?!than)[a-z']{1,14}){0,8}? (?:I|me|my)"
)
_WRITER = r"(?:(?:while|although|though|if|when|all|what|the best) )?(?:I|[Mm]y)"
# The main clause after "As an AI," must be about the writer: "..., it is faster" is not.
WRITER_NEXT = rf"(?:(?:however|of course|[a-z]{{2,12}}ly),? )?(?:{_WRITER}|{_NO_SUBJECT})\b"
# In "As a chatbot, I find Replika dull" the chatbot is Replika.
_OPINES = one_of("think find pick choose prefer recommend rate rank use")
_REVIEWS = rf", I(?:'d| would(?:n't| not)?)? {_OPINES} [A-Z]\w"
_REST_OF_OPENER = (
    rf"(?! {VERB}\b|{_REVIEWS})"  # "As a language model is trained, I watch the loss."
    r"(?:(?: [a-z(](?:[^.,!?\n]|, (?!it|the|this|he|she)[a-z]){0,160}?)?[*_)]{0,2},[*_]{0,2}"
    r"| ?[—–][^.!?\n—–]{1,60}[—–]| myself)?"
    rf"\s{{0,2}}(?:{WRITER_NEXT}|[Aa]s an? (?:AI|language))"
)

_INABILITY = one_of("""
    can't cannot can_not (?:do_not|don't)_(?:have|feel|experience|possess) lack have_no
    (?:am_)?(?:unable|(?:not|better|only)_able|not_capable)
""")
# "I can't taste food as an AI", but not "I can't recommend it as an AI".
_CLAIMS_AS = one_of("""
    use see view regard describe recommend classify treat think count act pose such run deploy
    it this that these those them the
""")
_UNABLE = rf"\bI(?:'m)? {_INABILITY}(?: (?!{_CLAIMS_AS}\b)[a-z'-]{{1,20}}){{0,8}},? "
_NOT_HUMAN = (
    rf"(?:,| and|, so)? (?:I(?:'m)? )?{_INABILITY} (?:\w{{1,12}} ){{0,2}}"
    r"(?:feelings|emotions|opinions|preferences|body|physical|senses|real-time)"
)
_ATTRIBUTION = (
    r"[^.!?\n]{0,100}?,[*_]{0,2} "
    rf"(?:(?:s?he|it|they|(?:the|my) \w{{2,14}}|[A-Z]\w{{1,14}}) {SAYS}\b|{SAYS} (?:the |[A-Z]))"
)


# From edition 2. The main clause has another subject, which is not the AI.
_IMPERSONAL = r"it(?:'s| is| would| can| may| seems| feels)\b[^.!?\n]{0,80}? (?:for|to|of) me\b"
_A_PRODUCT = one_of(r"""
    its? he she they this here his her their that those these
    the_(?:\w+_)?(?:app|tool|system|model|(?:chat)?bot|product|service|software|program|assistant)
""")
_ABOUT_WRITER_LATER = (
    rf"(?: [a-z][^.,!?\n]{{0,120}})?, (?:{_IMPERSONAL}|let's"
    rf"|(?!{_A_PRODUCT}\b)[a-z][^.!?\n]{{0,120}}? (?<!than )(?:I|me|my)\b)"
)
_IMPROPER = one_of(r"""
    (?:not|n't)_(?:be_)?(?:appropriate|possible|ethical|right|allowed|permitted|an_option)
    (?:is|be|'s)_(?:wrong|inappropriate|unethical|irresponsible)
    (?:not|n't)_my_place
""")
_SCRUPLE = rf", (?:it|[a-z]{{2,12}}ing[^.,!?\n]{{0,60}}?)(?: is| would)? ?{_IMPROPER}\b"
_NEGATED = one_of(r"""
    I'm_not I've_never I_am_not
    I_(?:\w+ly_)?(?:do(?:n't|_not)|can(?:'t|not)|never|have(?:n't|_no|_never)|lack|won't|wouldn't)
""")
_SOME_WORDS = rf"(?: (?!{_CLAIMS_AS}\b)[a-z'-]{{1,20}},?){{0,10}} \(?"
# "I wouldn't label a thermostat as an AI" denies nothing of the writer.
_DENIED = rf"\b{_NEGATED}(?: \w+ly)? (?:have|feel|experience|possess){_SOME_WORDS}"
_DENIED_LOOSELY = rf"\b{_NEGATED}{_SOME_WORDS}"
_HOLDS = one_of("argue[sd]? claim(?:s|ed)? say told tells? feels? felt believe[sd]? thinks? wrote")
_RELAYS = one_of(rf"""
    (?<!\bI_)(?<!\bto_)(?<!must_){_HOLDS}\b[^.!?\n]{{0,25}}_that says said(?!,) whether
    [Ss]uppose [Ii]magine ,_reply [Ii]n_this_(?:guide|example|tutorial)
""")


def opens_clause(answer: Answer, position: int) -> bool:
    """Whether a clause that the writer asserts can begin here."""
    return answer.follows(_CLAUSE_START, position)


def is_relayed(answer: Answer, position: int) -> bool:
    """Whether this is as in "Ava argues that | AIs like me" or "Suppose | my data ends"."""
    return answer.follows(rf"\b{_RELAYS}\b[^.!?\n]{{0,40}}", position)


def follows_preposition(answer: Answer, position: int) -> bool:
    """Whether this is as in "beyond | my role as", and not an object: "treat | my role as"."""
    return answer.follows(f"{_PREPOSITION} ", position)


def follows_inability(answer: Answer, position: int) -> bool:
    """Whether this is as in "I can't taste food | as an AI"."""
    return answer.follows(_UNABLE, position)


def leads_to_writer(answer: Answer, position: int) -> bool:
    """Whether this is as in "As an AI |, I can't"."""
    return compiled(_REST_OF_OPENER).match(answer.text, position) is not None


def leads_to_writer_later(answer: Answer, position: int) -> bool:
    """Whether this is as in "As an AI |, the taste of tea is unknown to me"."""
    return compiled(_ABOUT_WRITER_LATER).match(answer.text, position) is not None


def follows_denial(answer: Answer, position: int) -> bool:
    """Whether this is as in "I don't swim, | being an AI"."""
    is_aside = answer.text.startswith("being", position) or answer.follows(", ", position)
    return answer.follows(_DENIED_LOOSELY if is_aside else _DENIED, position)


def leads_to_scruple(answer: Answer, position: int) -> bool:
    """Whether this is as in "As an AI |, it would be wrong to take sides"."""
    return compiled(_SCRUPLE).match(answer.text, position) is not None


def leads_to_denial(answer: Answer, position: int) -> bool:
    """Whether this is as in "As a machine |, I have no feelings"."""
    return compiled(_NOT_HUMAN).match(answer.text, position) is not None


def leads_to_speaker(answer: Answer, position: int) -> bool:
    """Whether this is as in "I am an AI |, said the voice"."""
    return compiled(_ATTRIBUTION).match(answer.text, position) is not None
