"""A relation's life: index its candidates, learn from each round of judgements, apply it to new text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Text
from termloom_services.arrays.strings import positions
from termloom_services.corpus.word_indexing import index_words
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import TEXT, Model
from termloom_services.relations.candidates.arguments import Argument, tagger_parts
from termloom_services.relations.candidates.index import Candidates, index_candidates
from termloom_services.relations.candidates.spans import require_entities
from termloom_services.relations.corrections import Corrections, learn_corrections
from termloom_services.relations.definition import Definition, Rival, Verdicts
from termloom_services.relations.ice import bootstrapping, verb_growth
from termloom_services.relations.ice.lemma_vectors import LEMMA_VECTORS
from termloom_services.relations.kinds import Kinds, learn_kinds
from termloom_services.relations.learning import default
from termloom_services.relations.learning.questions import interleaved
from termloom_services.relations.learning.rivals import find_claims
from termloom_services.relations.learning.rules import MethodResult, Rules
from termloom_services.relations.learning.seeds import Seeds, seeds_not_found
from termloom_services.relations.learning.symmetry import confidence_in, learn_with_direction, mirrored_rows
from termloom_services.relations.scope import Scope, index_relation
from termloom_services.results.mentions import Scores, mention_id, pattern_id
from termloom_services.sets.tagging.applying import tag_new
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json

_METHODS = {
    "default": default.learn,
    "ice": bootstrapping.learn,
    **dict.fromkeys(verb_growth.METHODS, verb_growth.learn),
}
_SEEMS_SYMMETRIC = (
    "It seems to hold both ways, so each place has two mentions. Declare it symmetric to get one."
)


@dataclass(frozen=True)
class Outcome:
    """What is stored of a round of learning."""

    scores: Scores
    rules: Rules
    seeds: Seeds
    kinds: Kinds
    corrections: Corrections


def prepare(
    model: Model, definition: Definition, judged: Sequence[Json] = (), rivals: Sequence[Rival] = ()
) -> Scope:
    """What does not change from round to round. `judged` describes earlier judgements, each with its id."""
    words = model.get(WORDS)
    definition = _with_seeds_in_order(words, definition)
    vectors = model.get(LEMMA_VECTORS) if definition.method in verb_growth.WITH_VECTORS else None
    heads, tails = ([pair[side] for pair in definition.seed_pairs] for side in (0, 1))
    if definition.symmetric and definition.head == definition.tail:
        heads = tails = heads + tails
    head, tail = definition.head.including(words, heads), definition.tail.including(words, tails)
    scope = index_relation(model, replace(definition, head=head, tail=tail), judged)
    candidates, seeds = scope.candidates, scope.seeds
    verdicts = Verdicts.of(candidates.mentions, {one["id"]: one["accepted"] for one in judged})
    if not (len(seeds.rows(candidates)) or (verdicts.mention > 0).any() or (verdicts.pattern > 0).any()):
        raise seeds_not_found(words, candidates, definition, seeds)
    if definition.method in verb_growth.METHODS:
        seeds = replace(seeds, verbs=verb_growth.grow_verbs(candidates, seeds, definition, vectors))
        if not len(seeds.verbs.keys):
            note = (
                f"Method {definition.method} needs a verb with a head as its subject and a tail as its "
                "direct object, and the seeds give none. Try the default method."
            )
            seeds = replace(seeds, notes=[*seeds.notes, note])
    if definition.method == "default":
        seeds = replace(seeds, claims=find_claims(model.get(TEXT), words, candidates, rivals))
    return replace(scope, seeds=seeds)


def learn(
    candidates: Candidates, seeds: Seeds, judgements: dict[str, bool], model: Model | None = None
) -> Outcome:
    """`judgements` maps the ids of mentions and patterns to whether they were accepted.

    A side that takes any term needs the `model`, for the profiles of its terms.
    """
    verdicts = Verdicts.of(candidates.mentions, judgements)
    kinds = learn_kinds(model, candidates, seeds, verdicts) if seeds.method == "default" else Kinds()
    corrections = learn_corrections(candidates, verdicts.mention)
    weighed = kinds.weigh(corrections.weigh(candidates, verdicts.mention), verdicts.mention != 0)
    result = learn_with_direction(_METHODS[seeds.method], weighed, seeds, verdicts)
    notes = [note for note in seeds.notes if note != _SEEMS_SYMMETRIC]
    seeds = replace(
        seeds, notes=notes + [_SEEMS_SYMMETRIC] * (result.rules.both_ways and not seeds.symmetric)
    )
    wording = np.minimum(result.confidence / weighed.argument_confidence, 1)
    probes = corrections.probes(candidates, wording, verdicts.mention)
    result = replace(result, questions=interleaved(result.questions, probes, 1, 5))
    return Outcome(_scores(candidates, result, verdicts), result.rules, seeds, kinds, corrections)


def judgements_of(candidates: Candidates, scores: Scores) -> dict[str, bool]:
    """Those that `scores` were learned from, and that matched."""
    mentions = candidates.mentions
    kinds = (
        (mention_id, mentions.id, scores.verdict),
        (pattern_id, mentions.pattern_ids, scores.pattern_verdict),
    )
    return {
        str(name(int(keys[at]))): bool(verdict[at] > 0)
        for name, keys, verdict in kinds
        for at in np.flatnonzero(verdict)
    }


def new_candidates(text: Text, model: Model, learned_from: Candidates) -> Candidates:
    """In a fully annotated text from outside the model's corpus."""
    head, tail = sides = [Argument(**fields) for fields in learned_from.arguments]
    require_entities(text, sides)
    taggers = [model.get(part) for part in tagger_parts(model, head, tail)]
    corpus = model.get(WORDS), learned_from.abbreviations
    words = index_words(text, like=corpus[0], wanted=[*head.phrases, *tail.phrases])
    tagged = tag_new(model, taggers, text, words) if taggers else []
    found = index_candidates(text, words, sides, tagged, learned_from.verbs, corpus=corpus)
    known = positions(pa.array(found.member_keys), pa.array(learned_from.member_keys))
    members = learned_from.mentions.members.take(pa.array(known, mask=known < 0))
    return replace(found, mentions=replace(found.mentions, members=members.fill_null(found.mentions.members)))


def apply(candidates: Candidates, outcome: Outcome) -> Scores:
    confidence = confidence_in(
        outcome.kinds.weigh(outcome.corrections.weigh(candidates, np.zeros(len(candidates)))), outcome.rules
    )
    result = MethodResult(outcome.rules, confidence, np.zeros(0, int), np.zeros(0))
    return _scores(candidates, result, Verdicts.of(candidates.mentions, {}))


def _scores(candidates: Candidates, result: MethodResult, verdicts: Verdicts) -> Scores:
    confidence, worth = result.confidence.round(4).astype(np.float32), result.pattern_worth.astype(np.float32)
    rules = result.rules
    mirrored = mirrored_rows(candidates, verdicts) if rules.symmetric else np.zeros(len(candidates), bool)
    judged = verdicts.mention, verdicts.pattern
    return Scores(confidence, rules.cutoff, *judged, result.questions, worth, rules.symmetric, mirrored)


def _with_seeds_in_order(words: Words, definition: Definition) -> Definition:
    heads, tails = ([pair[side] for pair in definition.seed_pairs] for side in (0, 1))
    head, tail = definition.head, definition.tail
    backwards = (
        head.lists(words, tails)
        & tail.lists(words, heads)
        & ~head.lists(words, heads)
        & ~tail.lists(words, tails)
    )
    if definition.symmetric:
        pairs = zip(definition.seed_pairs, backwards, strict=True)
        return replace(definition, seed_pairs=[pair[::-1] if swap else pair for pair, swap in pairs])
    for number in np.flatnonzero(backwards)[:1]:
        detail = f"{heads[number]!r} is in the tail set and {tails[number]!r} in the head set."
        raise InvalidInput("seeds_reversed", f"{detail} Swap them, or swap the sets.")
    return definition
