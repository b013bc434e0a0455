"""The methods of expansion by name. Each is imported when it is first used."""

from collections.abc import Callable
from dataclasses import dataclass

from termloom_services.expansion.query import Query
from termloom_services.lookup.terms import TERMS, TermIndex
from termloom_services.parts import Part
from termloom_shared.errors import InvalidInput


@dataclass(frozen=True)
class Method:
    scorer: str  # "module:function", of (Model, Round) -> Ranking.
    terms: Callable[[Query], Part[TermIndex]] = lambda _: TERMS


METHODS = {"default": Method("termloom_services.expansion.default:score")}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InvalidInput(
            "unknown_method", f"There is no method '{name}'. Choose from {', '.join(METHODS)}."
        )
    return METHODS[name]
