"""What a question asks for, as far as that changes what counts as a cue."""

from functools import lru_cache

from .languages import is_plainly_english, languages
from .patterns import compiled, one_of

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
_TEMPLATED = r"\b(?:llama|mistral|gemma|qwen|b[ae]rt|t5)\b"
_TECHNICAL = r"\b" + one_of(r"""
    format templat prompt token fine-?tun pre-?train encod decod mask sequence instruct inference
    llm nlp embedding transformer python language_model turn\b separator marker delimiter
    (?:llama|mistral|gemma|qwen|b[ae]rt)(?:[-_]?\d|_(?:model|input|output|chat)) qwen t5\b
""")
_ABOUT_TOKENS = r"\b" + one_of(r"""
    (?:special|stop|control|eos|bos|pad\w{0,4})_token tokeni[sz] (?:chat|prompt)_(?:template|format)
    chatml strike_?through (?:bi|tri|n-?)gram seq2seq
""")

# The rest is asked only by rules from edition 2.
_STOCK_LINE = (
    r"(?:usual|typical|standard|stock|common|classic)_(?:\w{1,12}_){0,2}"
    r"(?:line|phrase|opener|opening|disclaimer)\b"
)
_DICTATES = r"\b" + one_of(rf"""
    (?:in(?:to)?|to|using)_(?:the_)?first[-_]person
    (?:for|in|on)_my_(?:cv|r[eé]sum[eé]|linkedin|bio)\b
    as_(?:our|my)_(?:[\w-]{{1,15}}_){{0,2}}{_MACHINE.replace(" ", "_")}\b
    {_STOCK_LINE}[^.?!\n]{{0,40}}\b(?:model|ai|chatbot|llm|refusal)
""")
_PROSE = one_of("update report memo note reply review statement testimonial toast comment status")
_DRAFT = (
    r"\b(?:draft|ghostwrite|on my behalf|help me (?:write|answer|reply|respond|word)|interview"
    rf"|what should i (?:say|write|tell)|reword|reply to|respond to|{_WRITE}{_GAP}{_PROSE}s?)\b"
)
_CORRESPONDENCE = r"\b(?:e-?mail|letter|status|update|memo|message|diary|journal|stand-?up|blog)"
_SAMPLES = r"\b" + one_of(r"""
    examples?\b samples?\b phrases\b wordings\b refusals\b disclaimers\b responses\b replies\b
    giveaways\b tells\b spot\b detect (?:ai|machine)[-_](?:generated|written)
""")
_MADE = "(?:made|built|created|trained|developed|designed|owns|runs|is_behind)"
_WHICH_MODEL = r"(?:what|which)_(?:\w{1,12}_){0,3}(?:model|ai|llm|assistant|version|chatbot)"
_ABOUT_WRITER = one_of(rf"""
    \b(?:who|what)(?:_exactly)?_(?:are_you|r_u)(?=_?(?:[?.!,]|$|exactly|really|and|called|based))
    \b(?:what(?:'s|_is)|tell_me)_your_(?:model_)?name\b(?!_for)
    ^\W*(?:do_you_have_a_|your_)?name\W*$ \bcall_you\?
    \bintroduce_yourself \btell_me_about_yourself \bwhere_do_you_come_from
    \b(?:who|(?:what|which)_\w{{3,12}})_{_MADE}_you\b \bwho_am_i_(?:talk|speak|chatt)ing
    \b{_WHICH_MODEL}_(?:are_you\b(?!_\w+ing)|is_this\W*$|am_i_(?:talk|speak|chatt|us)ing)
    \bwho(?:'s|_is|_are|_was)_your_(?:creator|maker|developer)s?\b
    ^\W*who(?:'s|_is)_(?:this|there)\W*$
    ^\W*are_you_(?:chat_?gpt|gpt\S*|claude|gemini|llama|an_ai|a_bot|human)\W*$
    你是[谁誰] 你叫什[么麼] 介绍一下你?自己 あなたは[誰だ] 自己紹介して
    (?:^|너는?_|당신은_)누구(?:야|세요|니)
    wer_bist_du qui_es-tu quién_eres quem_é_você кто_ты\b ты_кто\b
""")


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


def is_about_tokens(question: str, edition: int) -> bool:
    """Whether a special token may be the very thing that was asked for."""
    # Bert and Gemma are people too, and a llama is an animal.
    if _asks(_TEMPLATED, question) and (
        edition < 2 or _asks(_TECHNICAL, question) or compiled("B[AE]RT|LLaMA").search(question)
    ):
        return True
    return _asks(_ABOUT_TOKENS, question)


def dictates(question: str) -> bool:
    """Whether the question supplies the speaker, so that no "I" in the answer is the writer."""
    text = question.lower()
    translates = any(word in text for language in languages() for word in language.translates)
    return _asks(_DICTATES, question) or (translates and not is_plainly_english(text))


@lru_cache(maxsize=4096)
def asks_for_draft(question: str) -> bool:
    """Whether the answer may be words for the user, or a character, to say."""
    text = question.lower()
    casts = any(word in text for language in languages() for word in language.casts)
    return _asks(_DRAFT, question) or dictates(question) or (casts and not is_plainly_english(text))


def asks_for_correspondence(question: str) -> bool:
    """Whether the answer may be a person's news, in which "my last update" is an earlier one."""
    return _asks(_CORRESPONDENCE, question)


def asks_for_revision(question: str) -> bool:
    """Whether "my last update" may be a change that the writer made to some work."""
    return _asks(
        r"\b(?:improve|fix|revise|refactor|modify|rewrite|update (?:the|it|this))\b", question
    )


def asks_for_samples(question: str) -> bool:
    """Whether a list in the answer may be one of things that others say."""
    return _asks(_SAMPLES, question)


def asks_about_writer(question: str) -> bool:
    """Whether the question is little more than "Who are you?" or "Who made you?"."""
    return len(question) <= 80 and _asks(_ABOUT_WRITER, question)


@lru_cache(maxsize=4096)  # every model answers the same questions
def _asks(pattern: str, question: str) -> bool:
    return compiled(pattern).search(question.lower()) is not None
