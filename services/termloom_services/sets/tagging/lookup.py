"""Finds the mentions of sets in text that no model has seen: a list's by lookup, a class's by its tagger."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import or_

import pyarrow as pa

from termloom_services.analysis.analyzer import Analyzer, Wanted
from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.plain import PlainAnalyzer
from termloom_services.analysis.shards import analyse
from termloom_services.annotation import Text
from termloom_services.corpus.word_indexing import index_words, with_guessed_lemmas
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import Model
from termloom_services.reading.batches import text_batches
from termloom_services.results.members import find_members, phrases_of
from termloom_services.results.tagged import Tagged, compete
from termloom_services.sets.tagging.applying import tag_new
from termloom_services.sets.tagging.gazetteer import Gazetteer, MemberShortlist
from termloom_services.sets.tagging.tagger import Tagger
from termloom_shared.plain import Json, Progress, no_progress

_analyzer = lru_cache(maxsize=8)(PlainAnalyzer)


@dataclass(frozen=True)
class LearntTaggers:
    """The taggers of the open sets, by name, and what they run on."""

    taggers: Mapping[str, Tagger]
    model: Model
    analyzer: Analyzer
    min_confidence: float | None = None


def tag_texts(
    texts: Sequence[str],
    sets: Mapping[str, Gazetteer],
    language: str,
    like: Words | None = None,
    learnt: LearntTaggers | None = None,
    progress: Progress = no_progress,
) -> list[list[Json]]:
    """Each text's mentions, by position. Those of one set do not overlap, nor those of two taggers' rivals.

    `like` is a corpus's words, whose inflections and acronyms then hold here too.
    """
    tagged: list[list[Json]] = [[] for _ in texts]
    listed = {name: one for name, one in sets.items() if not (learnt and name in learnt.taggers)}
    done, total = 0, sum(map(len, texts))
    for batch in text_batches(texts):
        pieces = [piece.text for piece in batch]
        found = _look_up(pieces, listed, language, like) if listed else []
        for number, mention in (*found, *(_apply(pieces, sets, learnt) if learnt else ())):
            document, offset, _ = batch[number]
            start, end = mention["start"] + offset, mention["end"] + offset
            tagged[document].append(
                mention | {"start": start, "end": end, "text": texts[document][start:end]}
            )
        progress(done := done + sum(map(len, pieces)), total)
    order = {name: number for number, name in enumerate(sets)}
    return [sorted(own, key=lambda mention: (mention["start"], order[mention["set"]])) for own in tagged]


def _look_up(
    texts: list[str], sets: Mapping[str, Gazetteer], language: str, like: Words | None
) -> list[tuple[int, Json]]:
    text = assemble(language, [AnnotatedShard(_documents(texts), _analyzer(language).tokenize(texts), [])])
    shortlists = {name: one.shortlist(text, like) for name, one in sets.items()}
    words = _words_of(text, like, shortlists.values())
    found = {
        name: one.renumbered(Tagged.certain(find_members(words, one.members).longest()))
        for name, one in shortlists.items()
    }
    return _described(text, words, found, sets)


def _apply(texts: list[str], sets: Mapping[str, Gazetteer], learnt: LearntTaggers) -> list[tuple[int, Json]]:
    """The taggers look only for the members and the rejected terms that the text may have."""
    wanted = reduce(
        or_, (Wanted.ENTITIES if one.reads_entities else Wanted.POS for one in learnt.taggers.values())
    )
    like = learnt.model.get(WORDS)
    text = with_guessed_lemmas(analyse(learnt.analyzer, _documents(texts), wanted), like)
    members, rejected, taggers = [], [], []
    for name, tagger in learnt.taggers.items():
        members.append(sets[name].shortlist(text, like))
        rejected.append(_as_gazetteer(tuple(tagger.open_set["rejected"])).shortlist(text, like))
        names = {"members": members[-1].members, "rejected": phrases_of(rejected[-1].members)}
        taggers.append(replace(tagger, open_set=tagger.open_set | names))
    words = _words_of(text, like, members + rejected)
    found = list(map(MemberShortlist.renumbered, members, tag_new(learnt.model, taggers, text, words)))
    found = compete(found, [sets[name].keys for name in learnt.taggers])
    kept = (one.at_least(learnt.min_confidence) for one in found)
    return _described(text, words, dict(zip(learnt.taggers, kept, strict=True)), sets)


@lru_cache(maxsize=32)
def _as_gazetteer(terms: tuple[str, ...]) -> Gazetteer:
    return Gazetteer([{"term": term, "aliases": []} for term in terms])


def _documents(texts: list[str]) -> pa.Table:
    blanks = pa.nulls(len(texts), pa.large_string())
    return pa.table({"id": blanks, "text": pa.array(texts, pa.large_string()), "meta": blanks})


def _words_of(text: Text, like: Words | None, sets: Iterable[MemberShortlist]) -> Words:
    return index_words(text, like=like, wanted=[name for one in sets for name in phrases_of(one.members)])


def _described(
    text: Text, words: Words, found: Mapping[str, Tagged], sets: Mapping[str, Gazetteer]
) -> list[tuple[int, Json]]:
    """Each mention after the number of its text."""
    mentions = []
    for name, own in found.items():
        documents = text.tokens.document_of(text.tokens.sentence_of(own.start))
        columns = (documents, own.phrase, own.shown_confidence(), *own.characters(words))
        for document, number, confidence, start, end in zip(*(one.tolist() for one in columns), strict=True):
            member = sets[name].members[number] if number >= 0 else {}
            names = {"set": name, "member": member.get("term"), "code": member.get("code")}
            mentions.append((document, names | {"confidence": confidence, "start": start, "end": end}))
    return mentions
