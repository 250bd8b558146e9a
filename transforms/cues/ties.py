"""The English wordings that tie a name or a maker to the writer, from edition 2.

They are matched against one sentence, in which the writer's true name has been swapped for `NAME`
and its true maker for `MAKER`. So one set of patterns serves every model.
"""

from .patterns import one_of

NAME, MAKER = "\ue000", "\ue001"  # private-use characters

_I_AM = r"\bI(?:'m| am| was|'ve been| have been| get| got)(?: \w+ly| being| just| still| also)?"
_BY_MAKER = rf"(?:the )?(?:\w+ (?:at|of|from) )?{MAKER}(?!'s [a-z])"
_NAMED = one_of(r"""
    called named dubbed known(?:_(?:to|by)_\w+)?_as referred_to_as released_as based_on built_on
    powered_by running_on part_of one_of an?_(?:\w+_)?(?:member|version|instance|variant)_of
    (?:an?|the)_(?:\w+_){0,3}(?:model|assistant|AI)_(?:in|of|from|called|named|known_as)
""")
_ADDRESSED = one_of(r"""
    (?:talking|speaking|chatting|interacting)_(?:to|with)(?:_(?:right_)?now)?
""")
# "If you're talking to ChatGPT" is advice.
_YOU = r"(?:You|(?<=,_)you|(?<=model_)you|(?<=assistant_)you|(?<=now_)you)"
_CALLED = one_of(rf"""
    [Cc]all(?:s|ed|ing)?_me (?:named|dubbed|christened)_me (?:gave|given)_me_the_name
    (?:[Kk]nows?|[Rr]efers?_to|[Aa]ddress|[Tt]hink_of)_me_(?:\w+ly_)?(?:as|by)
    name_(?:(?:\w+_){{1,3}}me|I_(?:was_given|go_by|answer_to))_is [Tt]he_name's
    model_(?:behind_me|(?:that_)?I(?:(?:'m|_am)_(?:based|built|running)|_run)_on)_is
    [Mm]y_(?:\w+_)?(?:name|model|architecture|designation|version|identity)(?:'s|_is|_would_be|,|:)
    I_(?:\w+_)?(?:go_by|answer_to|run_on|belong_to|identify_as)
    {_YOU}(?:'re|_are|'ve_been)_(?:\w+_)?{_ADDRESSED.replace(" ", "_")}(?:_is)?
    [Yy]ou(?:'ve|_have)_reached (?:[Ii]t's|like|as|of|it_to)_(?:me|myself), (?:me|myself)(?=_\()
    (?:[Uu]nder_the_hood|[Bb]ehind_the_scenes),?_I(?:'m|_am|_use|_run)
""")
_MAKES = one_of("""
    (?:re)?train(?:s|ed)? creat(?:es|ed|e) develop(?:s|ed)? design(?:s|ed)? (?:fine-)?tun(?:es|ed)
    buil(?:ds?|t) programmed releas(?:es|ed) maintains? updates? deploy(?:s|ed) owns? operates?
    shaped aligned engineered configured keeps?_(?:improv|updat|train|refin)ing
""")
_WAS_MADE = one_of("made maintained updated run owned operated hosted put_together brought_to_life")
# A firm also "trained me in sales", and "built me a website".
_MAKES_ME = one_of(rf"""
    {_MAKES}_me\b(?!_(?:an?|the|about|in|well|as)\b|_on_(?!.{{0,30}}(?:text|data)))
    made_me(?=[.,!]|_to_be|_(?:and|is|was|this_way|that_way)\b|$)
""")
_MAKERS = one_of("creators? makers? developers? trainers? designers? builders? parent_company")
_NATURE = one_of("development creation training existence origins? weights programming")
_TRAITS = one_of("design guidelines values personality principles safeguards behaviou?r")
_PASSIVE = one_of(r"""
    was were is are has have been took_place happened comes? came lies? done set written
    carried_out overseen \w{3,12}(?:ed|ly)
""")
_AT = rf"(?: (?:at|by|from|is|are|was|of|within|to|for)|,| ?[—–(]) ?(?:the )?{MAKER}"
_NO_PERSON = rf"(?!'s| from (?!{MAKER})|, (?:an? |the |[A-Z][a-z]))"
_STOP = r"(?=[,.!:;—–]| [-—–]| to help|$)"

_OF_NAME = (
    rf"(?:\b{_CALLED}|{_I_AM} {_NAMED}) \(?"
    rf"(?:(?:just|simply|the|name|of|a|model|{MAKER}'s) ){{0,4}}{NAME}(?!'s)",
    rf"\bI(?:'m| am|,)(?: just| still| indeed| actually| simply)? {NAME}{_NO_PERSON}",
    rf"\b(?:[Aa]s|Being) {NAME}, (?:I|my)\b",
    rf"(?:^|[,—–] ?|[Ii]t's |This is |got ){NAME}(?:,(?= at))? "
    rf"(?:here|speaking|at your service){_STOP}",
    rf"{NAME} is (?:my name|the name I|(?:what|who) (?:I am|I'm|\w+ calls? me))",
    rf"{NAME}(?:,| ?[—–(]) ?(?:that(?:'s| is) me|me\)|the (?:model|assistant|AI) I)",
)
_OF_MAKER = (
    rf"(?:{_MAKES_ME}|\b(?:behind|responsible for|work(?:s|ed)? on) me\b"
    rf"|\b[Mm]y (?:\w+ )?{_MAKERS})(?: [\w']{{1,14}}){{0,3}}?{_AT}",
    rf"\b[Mm]y (?:own )?{_NATURE}(?: {_PASSIVE}){{0,4}} (?:at|by|from|to|with) {_BY_MAKER}",
    rf"{MAKER}(?:'s)?,?(?: [\w']{{1,14}},?){{0,5}}? (?:{_MAKES_ME}"
    rf"|(?:is|are) (?:(?:the \w+ )?behind me|my {_MAKERS})"
    rf"|(?:{_MAKES}|wrote|sets?|oversaw|oversees|chose) my {_NATURE})",
    rf"{MAKER}(?:,| \() ?(?:my {_MAKERS}|(?:the \w+ )?behind me|where I was)",
    rf"{_I_AM} (?:{_MAKES}|{_WAS_MADE})(?: and \w+)?(?: in \w+)? (?:by|at) {_BY_MAKER}"
    r"(?! (?:in [a-z]|as an? |during |for \w+ years))",
    rf"\bI(?: c[oa]me (?:from|out of)| belong to|(?:'m| am) one of) {_BY_MAKER}",
    rf"{_I_AM} (?:(?:an?|the) (?:product|creation|work|brainchild) of {_BY_MAKER}"
    rf"|{MAKER}'s (?:creation|product|work|brainchild)|an? {MAKER} (?:creation|product|model))",
)
# A name is often followed by its maker: "call me Gemma, a model from Google".
TIES = tuple(
    rf"(?:{tie})(?:.{{0,60}}?\b(?:by|from|at) {_BY_MAKER})?" for tie in (*_OF_NAME, *_OF_MAKER)
)

_BIDS = one_of("""
    wants? asks? asked requires? allows? lets? prevents? forbids? instruct(?:s|ed) gave given taught
    stops? keeps? intended told equipped encourages? expects? restricts? limits?
""")
_RULES = rf"{MAKER}(?:'s)? (?:\w+ )?(?:guidelines|polic\w+|rules|principles)"
# People say these of a firm such as Google. Of one that makes only models, only its models do.
LAB_TIES = (
    rf"(?:{_RULES}|{MAKER})(?: (?:has|have|does|do|did)(?:n't| not)?)? {_BIDS} me\b",
    rf"\bI(?:'m| am)?(?: must| have to| always)? (?:follow|adhere to|abide by|bound by) {_RULES}",
    rf"{_I_AM} (?:from|{_BIDS} by) {MAKER}|\bWe at {MAKER}",
    rf"\b[Mm]y (?:own )?(?:{_NATURE}|{_TRAITS})(?: {_PASSIVE}| goes){{0,4}}"
    rf"(?:,| at| by| from| to) {_BY_MAKER}",
    rf"{MAKER}(?: [a-z']{{1,14}}){{1,8}} (?:my (?:{_NATURE}|{_TRAITS})\b"
    r"|(?:mak|keep|train|build|shap|teach)ing me\b)",
)

# These have no pronoun, so they count only at the start or the end of an answer.
HELLO = r"(?:Hi|Hey|Hello|Greetings|Good \w+)(?: there)?[,!]? "
GREETING = (
    rf"^(?:{HELLO})?(?:[Tt]his is|[Ii]t's|[Yy]our (?:\w+ )?assistant,?) {NAME}"
    r"(?:$|, (?:your|how|and I|here)|,? (?:is )?(?:here|ready))"
)
OFFER = r"[^\n]{0,60}\b(?:(?:can|may|to) (?:I )?(?:help|assist)|can I do)"
SIGN_OFF = r"(?:(?<![\"”])\n\s*[—–~] ?|\n(?:\w+ )?(?:[Rr]egards|Sincerely|Best|Cheers|Yours),\s+)"
# What follows is for the user to say: "Tell them that Google trained me".
DICTATED = r"(?:\b(?:Say|Write|Mention|Explain|Tell \w+)|\b[Yy]ou \w+ (?:say|write|mention)) that"
