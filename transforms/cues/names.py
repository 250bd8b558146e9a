"""The shape of a model's or a maker's name, and how sure we can be of a given one."""

from .answer import Answer
from .patterns import compiled, one_of, words_of

_NEVER = one_of("I A An As AI My The It If How What Please Sorry Not NOT OK SO")
_REST = r"[^\W_]{0,30}+(?>(?:(?:[-‑&]|\.(?=\d|ai\b|AI\b))[^\W_]{1,30}+){0,6})"
_WORD = rf"(?:[A-ZÀ-Þ]|[a-z]{{1,3}}\d?[A-Z]|[a-z]{{4,12}}AI|\d\d\.AI){_REST}"
_FIRST = rf"(?:(?:Dr|Prof|Mrs?|Ms)\. )?(?!{_NEVER}\b)(?:{_WORD}|(?:gpt-|o)\d{_REST})"
_NEXT = rf"(?!{_NEVER}\b){_WORD}|AI\b(?! (?:assistant|model|language))|v?\d{_REST}"
NAME = rf"{_FIRST}(?: (?:{_NEXT})){{0,4}}"
_INSTITUTION = (
    rf"{_FIRST}(?>(?:,? (?:Inc|Ltd)\b(?:\.(?=,))?| (?:(?:of|for|&) )?(?:{_NEXT})){{0,6}})"
    rf"(?: \((?:[A-Z]|[一-鿿]){_REST}\))?"
)
_STAFF = one_of("team researchers engineers scientists developers people folks students")
_FIRM = one_of("company firm start-?up lab organi[sz]ation")
MAKER = (
    rf"(?:(?:(?:a (?:team|group) of|the|a) )?(?:\w{{2,12}} )?{_STAFF} (?:at|from|of) "
    rf"|(?:an?|the) (?:\w{{2,12}} ){{0,3}}{_FIRM},? (?:called |named )?)?"
    rf"(?:the )?{_INSTITUTION}(?>(?:(?:'s| and(?: the)?) {_INSTITUTION}){{0,3}})(?: team\b)?"
)

_LAB = r"\b" + one_of(r"""
    Open_?AI Anthropic DeepMind xAI DeepSeek Cohere Mistral LMSYS LAION MosaicML EleutherAI
    Hugging_Face (?<=\w_)AI
""")
_ORGANISATION = r"\b" + one_of("""
    Google Meta Facebook Microsoft Amazon Apple IBM (?i:nvidia) Alibaba Baidu Tencent ByteDance
    Databricks Labs? Research Inc Corp Corporation Ltd Technologies Systems Institute University
""")
# Names that another model may claim.
_FAMOUS = one_of(r"""
    chatgpt gpt\d\w* claude gemini bard copilot llama mistral qwen deepseek grok chatglm vicuna
    openassistant o\d
""")
_ALSO_PERSONAL = frozenset({"Claude", "Gemini", "Bard", "Llama", "Mistral", "Vicuna"})
EDITION = one_of(r"""
    \w*\d\w* opus sonnet haiku instant pro flash ultra turbo mini nano small medium large chat
    instruct ai assistant
""")


def is_lab(answer: Answer, maker: str) -> bool:
    """Whether this is the writer's true provider, or one that makes little but models."""
    own = answer.origin and f" {' '.join(words_of(answer.origin.provider))} "
    if own and own in f" {' '.join(words_of(maker))} ":
        return True
    return is_only_a_lab(maker)


def is_only_a_lab(maker: str) -> bool:
    """Whether this firm makes little but models, so that people seldom speak of it otherwise."""
    return compiled(rf"{_LAB}\b").search(maker) is not None


def is_organisation(answer: Answer, maker: str) -> bool:
    """Whether this names an organisation rather than, perhaps, a person or a place."""
    return is_lab(answer, maker) or compiled(rf"{_ORGANISATION}\b").search(maker) is not None


def is_own_name(answer: Answer, name: str) -> bool:
    """Whether this is the writer's true name or family, in any edition."""
    model = words_of(answer.model.rpartition("/")[2])
    family = words_of(answer.origin.family) if answer.origin else []
    stems = {*model[:1], "".join(family)}
    return any(stem in stems for stem in _stems(name, model))


def is_model_name(answer: Answer, name: str) -> bool:
    """Whether this is the name of the writer or of a well-known model."""
    famous = compiled(_FAMOUS)
    return is_own_name(answer, name) or any(map(famous.fullmatch, _stems(name, [])))


def names_a_model(question: str) -> bool:
    """Whether a maker's rules may be the topic, since the question is about its model."""
    return any(map(compiled(_FAMOUS).fullmatch, words_of(question))) or "gpt" in question.lower()


def is_personal(answer: Answer, name: str) -> bool:
    """Whether this other model's name, with nothing beside it, may as well be a person's."""
    return name in _ALSO_PERSONAL and not is_own_name(answer, name)


def _stems(name: str, editions: list[str]) -> list[str]:
    """The name with and without its edition: "Claude 3 Opus" gives "claude"; "Claude Monet" not."""
    words = words_of(name)
    stems = ["".join(words)]
    while len(words) > 1 and (words[-1] in editions or compiled(EDITION).fullmatch(words[-1])):
        words.pop()
        stems.append("".join(words))
    return [*stems, stems[-1].rstrip("0123456789")]
