"""The methods of expansion by name: "default", or one of ICE's scorers with a kind of vectors."""

from collections.abc import Callable
from dataclasses import dataclass

from termloom_services.corpus.terms.index import TERMS, TermIndex
from termloom_services.parts import Part
from termloom_services.sets.ice.spaces import index_of
from termloom_services.sets.query import Query
from termloom_shared.errors import InvalidInput

DEFAULT = "default"
# ICE's scorers propose no rarer terms unless asked to: their vectors are mostly noise.
CUT_OFF = 3
_RULES = ("", "-eliminate", "-existing", "-multiword", "-combined", "-adjective")
SCORERS = (*(measure + rule for measure in ("cosine", "knn") for rule in _RULES), "jaccard")


@dataclass(frozen=True)
class Method:
    """How to rank terms, and in which term index."""

    scorer: str  # "module:function", of (Model, Round) -> Ranking. It is imported when it is first used.
    terms: Callable[[Query], Part[TermIndex]] = lambda _: TERMS


@dataclass(frozen=True)
class IceMethod:
    """The parts of a name such as "cosine-eliminate.word2vecf"."""

    measure: str
    rule: str
    vectors: str


def method_named(name: str) -> Method:
    if name == DEFAULT:
        return Method("termloom_services.sets.ranking.default:score")
    if name.partition(".")[0] not in SCORERS:
        raise InvalidInput(
            "unknown_method",
            f"There is no method '{name}'. Choose default, or SCORER.VECTORS such as cosine.word2vecf. "
            f"The scorers are {', '.join(SCORERS)}.",
        )
    return Method(
        "termloom_services.sets.ice.scoring:score",
        lambda query: index_of(ice_method(query).vectors),
    )


def ice_method(query: Query) -> IceMethod:
    scorer, _, vectors = query.method.partition(".")
    if vectors and query.vectors not in (None, vectors):
        raise InvalidInput("invalid_request", f"The method names the vectors {vectors}. Leave `vectors` out.")
    measure, _, rule = scorer.partition("-")
    return IceMethod(measure, rule, vectors or query.vectors or "sparse")
