"""What the words before a value say that it is: the verdict, the final one, or that of a part."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from .values import DECORATION, NUMBER


class Scope(Enum):
    FINAL = auto()  # "Overall rating"
    WHOLE = auto()  # "Rating", "I give it"
    PART = auto()  # "Clarity rating", "Turn 1"
    OTHER = auto()  # "Confidence score", "z-score"
    NONE = auto()


class Label(NamedTuple):
    scope: Scope
    words: str = ""
    in_sentence: bool = False
    """It runs on into the value, as in "the score is 7", with no colon or the like between."""
    top: str | None = None
    """The top mark that it names, as in "Score (1-10)"."""


def _any_of(words: str, unspaced: str = "") -> str:
    """`unspaced` are of scripts that put no space between words."""
    return "|".join([rf"(?<![^\W_])(?:{'|'.join(words.split())})(?![^\W_])", *unspaced.split()])


# The names of a verdict. "Note" is left out: in English it starts a remark.
NOUNS = _any_of(
    "ratings? scores? verdicts? grade judge?ment decision winner choice preference family "
    "evaluation assessment (?:gesamt|end)?(?:bewertung|urteil) (?:gesamt|end)note punktzahl "
    "évaluation notation puntuación calificación veredicto nota pontuação avaliação veredito "
    "punteggio valutazione voto verdetto beoordeling ocena puan оценка рейтинг вердикт балл",
    "评分 評分 评级 得分 分数 总分 评价 判定 判决 裁决 結論 结论 "
    "評価 スコア 点数 평가 평점 점수 판정 판결 등급 결론",
)
_FINAL = _any_of(
    "final overall total average aggregate combined revised corrected updated conclusion "
    r"on\sbalance in\ssummary all\sin\sall "
    r"finale? globale? general geral gesamt\w{0,9} end(?:note|urteil|bewertung) "
    r"итог\w{0,4} общ\w{2}",
    "最终 最終 综合 綜合 総合 总体 整体 总分 总 최종 종합 전체 총",
)
_VERBS = _any_of(
    "rated? gives? giving given assign(?:ed|ing)? award(?:ed|ing)? deserves? earns? merits? "
    "receives? gets? choose pick prefer"
)
# Words that can stand in a label without narrowing it to a part.
_FILLER = _any_of(
    "(?-i:a)|^a an the my our its this that it i we s d ll m am is are be would will should must "
    "have to of for as at on in with and so thus therefore hence then here now accordingly "
    "consequently such based above these all reasons? however but follows following quality "
    "numeric(?:al)? assistant ai response answer reply output solid fair correct perfect "
    "full low high go result meine ma mi la el моя",
    "我的 因此 所以 我 是 为 は 는 은",
)
_NOUN, _IS_FINAL, _VERB = (re.compile(words, re.I) for words in (NOUNS, _FINAL, _VERBS))
_NEUTRAL = re.compile(f"{NOUNS}|{_FINAL}|{_VERBS}|{_FILLER}", re.I)
_OTHER = re.compile(
    _any_of(
        r"confidence certainty probability [a-z]-score f1 bleu rouge credit match game test exam "
        "max(?:imum)? min(?:imum)? possible expected previous original initial draft preliminary"
    ),
    re.I,
)
_SCALE = re.compile(
    rf"(?i)(?:(?:on a )?scale (?:of |from )?|from )?{NUMBER} ?(?:-|–|~|to) ?({NUMBER})(?: scale)?"
    rf"|(?:out of |/ ?|max(?:imum)? |满分)({NUMBER})"
    rf"|\({NUMBER} ?= ?[a-z ]{{1,16}}[,;] ({NUMBER}) ?= ?[a-z ]{{1,16}}\)"
)
_RUN_ON = re.compile(r"[a-z)] +[*_]{0,2}(?=(?:Final |Overall )?(?:Rating|Verdict|Score)\W{0,4}$)")
_WORD = re.compile(r"[^\W_]+")
_LIST_MARK = re.compile(r"^[\W_]{0,9}\d{1,2}[.)] ")
_CLAUSE_END = re.compile(r"[.!?][\"'”*_)]{0,3}\s|[\n。！？;,:{|]|\s[-–—]\s")
_MOST_WORDS = 5


def label_of(before: str) -> Label:
    """The label with which `before` ends."""
    stem = before.rstrip(DECORATION + "\n[({$").removesuffix("\\boxed").rstrip(DECORATION + "\n$")
    on_a_line_above = "\n" in before[len(stem) :]
    separated = stem.endswith((":", "=", "-", "–", "—", "→", "|"))
    if separated:
        stem = stem[:-1].rstrip(DECORATION)
    line = stem.rpartition("\n")[2]
    scale = _SCALE.search(line[-48:])
    top = scale and (scale[1] or scale[2] or scale[3])
    if scale:
        line = line[:-48] + _SCALE.sub("", line[-48:]).rstrip(" ,")
    words = _RUN_ON.split(_CLAUSE_END.split(line)[-1])[-1].strip(DECORATION + "#-()[]")
    if on_a_line_above and not separated:  # Only a heading labels what stands under it.
        is_heading = words == _LIST_MARK.sub("", line).strip(DECORATION + "#-()[]")
        if not is_heading or stem.endswith((".", "!", "?", "。")):
            return Label(Scope.NONE)
        separated = True
    scope = scope_of(words, separated)
    return Label(scope, words.casefold(), not separated, top if scope is not Scope.NONE else None)


@lru_cache(1024)  # A judge uses the same few labels all day.
def scope_of(words: str, separated: bool = True) -> Scope:
    if not _WORD.search(words) or (len(words.split()) > _MOST_WORDS and narrows(words)):
        return Scope.NONE
    named = is_named(words) or _VERB.search(words)
    if _OTHER.search(words) and (separated or named):
        return Scope.OTHER
    if narrows(words):
        return Scope.PART if separated or is_named(words) else Scope.NONE
    if _IS_FINAL.search(words) and (separated or named):
        return Scope.FINAL
    return Scope.WHOLE if named else Scope.NONE


def is_named(words: str) -> bool:
    """Whether the words hold a name for a verdict. "Total: 8" and "Clarity: 8" do not."""
    return bool(_NOUN.search(words)) or "overall" in words.casefold()


def narrows(words: str) -> bool:
    """Whether the words say more than that a verdict follows."""
    return bool(_WORD.search(_NEUTRAL.sub(" ", words)))
