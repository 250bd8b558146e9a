"""Tells the user how far the rules reach in the languages of a study's answers."""

from collections import Counter
from collections.abc import Iterable

from .languages import is_plainly_english, languages
from .patterns import compiled

_SAMPLE = 500  # answers, of those that are not plainly English
_OPENING = 400  # characters of each
_LEAST_SHARE = 0.02  # an English benchmark has a few translations too
_UNKNOWN = "a language that was not recognised"

# The first script that fills a fifth of the letters names the language. Japanese writes many
# Chinese characters too, so it comes first.
_SCRIPTS = {
    "Japanese": "[ぁ-ヿ]",
    "Korean": "[가-힣]",
    "Chinese": "[一-鿿]",
    "Russian": "[Ѐ-ӿ]",
    "a language in Arabic script": "[\u0620-\u06d3]",
    "a language in Devanagari script": "[\u0900-\u097f]",
    "Bengali": "[\u0980-\u09ff]",
    "Greek": "[ά-ώ]",
    "Hebrew": "[\u05d0-\u05ea]",
    "Thai": "[\u0e01-\u0e4e]",
    _UNKNOWN: "[\u0530-\u1dff]",
}
_NOT_RUSSIAN = "[іїєґўђјљњћџәғқңөұү]"
_COMMON_WORDS = {
    "English": "the and of to is are you that it for with this be was have not in a i on as or if",
    "German": "der die das und ist nicht ich ein eine zu mit den von sie auf für sind aber als",
    "French": "le la les et est des une un je pas que pour dans de du en vous qui sur il ne mais",
    "Spanish": "el la los las y es una un que de en por para con no del se como pero su está soy",
    "Portuguese": "o os as e é uma um que de em não para com do da se como mas no na por você sou",
    "Italian": "il la di che e è un una per non sono con del della gli le in ma come più si nel",
    "Dutch": "de het een en van is niet ik dat op zijn voor met je te maar ook als",
    "Polish": "i w nie się na jest z że do to jak ale jestem oraz przez są dla",
    "Turkish": "ve bir bu için ile çok değil olarak daha ben olan gibi ama",
    "Indonesian": "yang dan di untuk dengan tidak ini adalah saya dari itu dalam anda",
    "Vietnamese": "và là của không có một tôi các được trong cho những bạn",
    "a Scandinavian language": "och og att är er det som på för en ett inte ikke jag jeg med til",
}


def language_notes(answers: Iterable[str], edition: int) -> list[str]:
    """Sentences for the user on each language other than English in which answers are written."""
    total, others = 0, list[str]()
    for answer in answers:
        total += 1
        if not is_plainly_english(answer):
            others.append(answer)
    sample = others[:: len(others) // _SAMPLE + 1]
    counts = Counter(_language_of(answer[:_OPENING]) for answer in sample)
    met = [
        name
        for name, count in counts.most_common()
        if name != "English" and count * len(others) >= _LEAST_SHARE * total * len(sample)
    ]
    known = {language.name for language in languages()}
    notes: list[str] = []
    if covered := [name for name in met if name in known and edition >= 2]:
        notes.append(
            f"Some answers are in {_listed(covered)}. The blinding rules there are short, "
            "model-written lists of fixed wordings, and catch less than the English ones."
        )
    if bare := [name for name in met if name not in covered]:
        newer = [name for name in bare if name in known]
        notes.append(
            f"Some answers are in {_listed(bare)}, for which blinding has no rules: "
            "what a model says of itself there can reach the judges."
            + (f" Edition 2 has rules for {_listed(newer)}." if newer else "")
        )
    return notes


def _language_of(text: str) -> str:
    """The likeliest language. Code, sums and whatever is too short to tell count as English."""
    text = text.partition("```")[0].lower()
    letters = sum(map(str.isalpha, text))
    for name, script in () if text.isascii() else _SCRIPTS.items():
        if len(compiled(script).findall(text)) > max(1, letters / 5):
            other = name == "Russian" and compiled(_NOT_RUSSIAN).search(text)
            return "a language in Cyrillic script other than Russian" if other else name
    words = compiled(r"(?<![^\s¿¡'’])[^\W\d_]+(?=[,.!?]?(?:\s|\Z))").findall(text)
    met = set(words)
    hits = {name: len(met.intersection(common.split())) for name, common in _COMMON_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    if hits[best] >= max(2, len(met) / 12):
        return best
    is_prose = len(met) >= 12 and letters > 0.75 * len(text) and text.count("\n") < len(words) / 8
    is_list = text.count(",") > len(words) / 4
    return _UNKNOWN if is_prose and not is_list and not hits["English"] else "English"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
